// A launched command and its descendants. The command is a shell that tells its port, and the test plays the runtimes.
#include <future>
#include <thread>

#include "mock_protocol.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/nettrace_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/local_socket.hpp"

namespace t2s::test {
namespace {

template <class Condition>
bool comes_true(Condition condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

bool listens(const std::string& address) {
  try {
    return connect_local(address).is_open();
  } catch (const Error&) {
    return false;
  }
}

class LaunchedCommand {
 public:
  // `first` is what the shell does before it waits for end().
  LaunchedCommand(Sandbox& box, const std::string& options, const std::string& first = ":") : box_(box) {
    box.write("command", first + "\necho $DOTNET_DiagnosticPorts >port.new; mv port.new port\n" +
                             "until [ -e end ] || [ ! -e command ]; do sleep 0.02; done");
    recorder_ =
        std::async(std::launch::async, [&box, options] { return box.run("t2s record " + options + " -- sh command"); });
    REQUIRE(comes_true([&] { return path_kind(box.path("port")) != PathKind::missing; }));
    port_ = trim(box.read("port"));
  }
  LaunchedCommand(const LaunchedCommand&) = delete;
  LaunchedCommand& operator=(const LaunchedCommand&) = delete;
  ~LaunchedCommand() { remove_file(box_.path("command")); }

  [[nodiscard]] const std::string& port() const { return port_; }

  // No real process has these pids, so the recorder finds nothing to inspect.
  [[nodiscard]] File connect(std::uint64_t runtime) const {
    File connection = connect_local(port_);
    connection.write(ByteWriter().bytes("ADVR_V1").u8(0).u64(runtime).u64(0).u64(1'000'000'000 + runtime).u16(0).str());
    return connection;
  }

  [[nodiscard]] bool resumes(std::uint64_t runtime) const {
    File connection = connect(runtime);
    return read_command(connection) == record::resume_command();
  }

  // Returns the stream, which stays open until the caller drops it.
  [[nodiscard]] File start(std::uint64_t runtime, const std::string& trace) const {
    File stream = connect(runtime);
    read_command(stream);
    stream.write(accepted + trace);
    CHECK(resumes(runtime));
    return stream;
  }

  void let_end() { box_.write("end", ""); }
  Ran end() {
    let_end();
    return recorder_.get();
  }

 private:
  Sandbox& box_;
  std::future<Ran> recorder_;
  std::string port_;
};

NettraceBuilder two_milliseconds_in(std::string_view method) {
  return NettraceBuilder().sample(1, 1000, {0x1000}).sample(1, 2000, {0x1000}).method(0x1000, method);
}

}  // namespace

TEST_CASE("--children records runtimes side by side, and the kept archive gives the same profile", "[record]") {
  Sandbox box;
  LaunchedCommand command(box, "--children --strict --keep-trace all.zip -o p.folded");
  {
    const File parent = command.start(1, two_milliseconds_in("Wait").finish("/usr/bin/dotnet /sdk/Host.dll"));
    const File child = command.start(2, two_milliseconds_in("Test").finish("/usr/bin/dotnet exec /my/Tests.dll"));
    const File idle = command.start(3, NettraceBuilder().finish());
  }
  CHECK(command.end().status == 0);
  CHECK(parse_folded(box.read("p.folded")).size() == 2);
  CHECK(box.succeed("t2s all.zip --format folded -o -") == box.read("p.folded"));
  CHECK_THAT(box.succeed("t2s all.zip --format folded -o - --process Tests"), has("T.Test") && !has("T.Wait"));
  CHECK(box.names() == std::vector<std::string>{"all.zip", "command", "end", "p.folded", "port"});
}

TEST_CASE("a child that outlives the command is asked for the end of its trace", "[record]") {
  Sandbox box;
  LaunchedCommand command(box, "--children --strict -o p.folded");
  const std::string trace = two_milliseconds_in("Serve").finish();
  File stream = command.start(1, trace.substr(0, 300));
  File waiting = command.connect(1);
  command.let_end();
  CHECK(read_command(waiting) == record::stop_tracing_command(0x1122));
  stream.write(trace.substr(300));
  stream.close();
  CHECK(command.end().status == 0);
  CHECK_THAT(box.read("p.folded"), has("T.Serve"));
}

TEST_CASE("children that are killed or refuse cost only their own part, and are told of once", "[record]") {
  Sandbox box;
  LaunchedCommand command(box, "--children -o p.folded");
  command.start(1, two_milliseconds_in("Whole").finish()).close();
  for (const unsigned runtime : {2U, 3U, 4U}) command.start(runtime, two_milliseconds_in("Cut").so_far()).close();
  command.start(5, "Nettr").close();
  File refusing = command.connect(6);
  read_command(refusing);
  refusing.write(reply(0xFF, ByteWriter().u32(0x80131515).str()));
  CHECK(command.resumes(6));
  const Ran ran = command.end();
  CHECK(ran.status == 0);
  CHECK_THAT(ran.err, has("and likewise 2 more: the trace is cut off") && has("could not trace 1 of the .NET"));
  CHECK_THAT(box.read("p.folded"), has("T.Whole") && has("T.Cut"));
}

TEST_CASE("without --children the others are let through, and the warning names the option", "[record]") {
  Sandbox box;
  LaunchedCommand command(box, "-o p.folded");
  command.start(1, two_milliseconds_in("Sdk").finish()).close();
  CHECK(command.resumes(2));
  CHECK_THAT(command.end().err, has("not the 1 that followed") && has("--children") && !has("left processes"));
  CHECK(path_kind(command.port()) == PathKind::missing);
  CHECK_THAT(box.run("t2s record --children -p 1000000001").err, has("--children goes with -- COMMAND"));
}

TEST_CASE("a runtime that a survivor starts after our exit is resumed, until no survivor is left", "[record]") {
  Sandbox box;
  LaunchedCommand command(box, "-o p.folded", "(while [ -e command ]; do sleep 0.02; done) >/dev/null 2>&1 &");
  command.start(1, two_milliseconds_in("Sdk").finish()).close();
  CHECK_THAT(command.end().err, has("sh left processes running"));
  REQUIRE(comes_true([&] { return listens(command.port()); }));
  CHECK(command.resumes(2));
  remove_file(box.path("command"));
  CHECK(comes_true([&] { return path_kind(command.port()) == PathKind::missing; }));
}

}  // namespace t2s::test
