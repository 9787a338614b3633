// The protocol against a mock runtime. tests/end_to_end tries the real one.
#include <future>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/record/recorder.hpp"

namespace t2s::test {
namespace {

using namespace std::chrono_literals;

std::string reply(unsigned outcome, const std::string& payload) {
  return ByteWriter()
      .bytes("DOTNET_IPC_V1")
      .u8(0)
      .u16(20 + payload.size())
      .u8(0xFF)
      .u8(outcome)
      .u16(0)
      .bytes(payload)
      .str();
}

const std::string accepted = reply(0, ByteWriter().u64(0x1122).str());

// A process of our own, and a socket where its runtime would listen.
class MockRuntime {
 public:
  explicit MockRuntime(const Sandbox& box)
      : process_({"sleep", "60"}, ChildProcess::Streams::captured, {{"TMPDIR", box.path()}}),
        listener_(box.path(formatted("dotnet-diagnostic-{}-1-socket", process_.pid()))) {}

  [[nodiscard]] std::int64_t pid() const { return process_.pid(); }

  // Answers the first command. With a `rundown`, it waits for a second one before it sends that and closes.
  std::future<std::vector<std::string>> serve(const std::string& answer, const std::string& rundown = {}) {
    return std::async(std::launch::async, [=, this] {
      std::vector<std::string> commands;
      File stream = take_command(commands);
      stream.write(answer);
      if (rundown.empty()) return commands;
      const File stop = take_command(commands);
      stream.write(rundown);
      return commands;
    });
  }

 private:
  File take_command(std::vector<std::string>& commands) {
    File connection = listener_.accept(20s).value_or(File());
    const std::string header = record::read_exactly(connection, record::reply_header_size, 20s);
    commands.push_back(header + record::read_exactly(connection, record::reply_payload_size(header), 20s));
    return connection;
  }

  ChildProcess process_;
  LocalListener listener_;
};

}  // namespace

TEST_CASE("a recording is stopped on a second connection, and read to its end", "[record]") {
  Sandbox box;
  MockRuntime runtime(box);
  const std::string trace = nettrace_specimen();
  auto commands = runtime.serve(accepted + trace.substr(0, 900), trace.substr(900));
  const Ran ran = box.run(formatted(
      "t2s record -p {} --duration 50ms --metric exceptions --keep-trace raw -o p.folded --strict", runtime.pid()));
  CHECK(ran.status == 0);
  CHECK(box.read("p.folded") == "T.Main;System.FormatException 1\n");
  CHECK(box.read("raw") == trace);
  const std::vector<std::string> sent = commands.get();
  const std::string runtime_provider =
      ByteWriter().u64(0x8018).u32(5).u32(32).bytes(utf16z("Microsoft-Windows-DotNETRuntime")).u32(0).str();
  CHECK(sent.at(0).substr(16, 17) == ByteWriter().u8(2).u8(3).u16(0).u32(256).u32(1).u8(1).u32(2).str());
  CHECK(sent.at(0).ends_with(runtime_provider));
  CHECK(sent.at(1).substr(16) == ByteWriter().u8(2).u8(1).u16(0).u64(0x1122).str());
}

TEST_CASE("with no output named, the profile is named after the process and the time", "[record]") {
  Sandbox box;
  MockRuntime runtime(box);
  auto commands = runtime.serve(accepted + nettrace_specimen());
  CHECK(box.run(formatted("t2s record -p {}; ls -A | grep -v socket | tr 0-9 N", runtime.pid())).out ==
        "sleep_NNNNNNNN_NNNNNN.speedscope.json\n");
}

TEST_CASE("a default name that is taken, or that another recording will take, is passed over", "[record]") {
  Sandbox box;
  MockRuntime runtime(box);
  auto commands = runtime.serve(accepted + nettrace_specimen());
  const Ran ran = box.run(formatted(
      "now=$(date +%s); for second in $(seq $now $((now + 99))); do name=sleep_$(date -d @$second +%Y%m%d_%H%M%S); "
      "touch $name.speedscope.json .t2s-${{name}}_2.speedscope.json; done; "
      "t2s record -p {}; find . -type f -size +0 | cut -c 24-; ls -A | grep -c '^.t2s'",
      runtime.pid()));
  CHECK(ran.out == "_3.speedscope.json\n100\n");
}

TEST_CASE("a name has one holder at a time", "[record]") {
  const Sandbox box;
  {
    const NameClaim first(box.path(), "a");
    CHECK_FALSE(first.held_by_another());
    CHECK(NameClaim(box.path(), "a").held_by_another());
    CHECK(NameClaim(box.path(), "a").held_by_another());
    CHECK_FALSE(NameClaim(box.path(), "b").held_by_another());
    CHECK_FALSE(NameClaim(box.path("absent"), "a").held_by_another());
  }
  CHECK(box.names().empty());
}

TEST_CASE("each way that a runtime can fail has its message, and leaves no file", "[record]") {
  for (const auto& [answer, message] : std::vector<std::pair<std::string, std::string>>{
           {reply(0xFF, ByteWriter().u32(0x80131385).str()), "(0x80131385): it does not know the command"},
           {reply(0xFF, ByteWriter().u32(0x8013135B).str()), "still starting"},
           {reply(0, "ab"), "makes no sense"},
           {"HTTP/1.1 400 Bad Request\r\n", "does not speak"},
           {accepted.substr(0, 14) + std::string(6, '\0'), "impossible size"},
           {accepted.substr(0, 23), "closed the connection"}}) {
    Sandbox box;
    MockRuntime runtime(box);
    auto commands = runtime.serve(answer);
    const Ran ran = box.run(formatted("t2s record -p {} -o out", runtime.pid()));
    CHECK(ran.status == 1);
    CHECK_THAT(ran.err, has(formatted("process {}: ", runtime.pid())) && has(message));
    CHECK(box.names().size() == 1);
  }
}

TEST_CASE("a runtime that stays silent is given up", "[record]") {
  const Sandbox box;
  const LocalListener deaf(box.path("socket"));
  File connection = connect_local(deaf.address());
  CHECK_THROWS_WITH(record::start_session(connection, record::ExtraEvents::none, 100ms), has("did not answer"));
}

TEST_CASE("if the conversion fails, the recording is kept", "[record]") {
  Sandbox box;
  MockRuntime runtime(box);
  auto commands = runtime.serve(accepted + nettrace_specimen());
  const Ran ran = box.run(
      formatted("t2s record -p {} -o out --include nothing; s=$?; cat sleep_*.nettrace; exit $s", runtime.pid()));
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, has("The recording is kept in ./sleep_"));
  CHECK(ran.out == nettrace_specimen());
}

TEST_CASE("a process or command that cannot be traced gets its cause", "[record]") {
  Sandbox box;
  CHECK_THAT(box.run("true & wait; t2s record -p $!").err, has("no such process"));
  CHECK_THAT(box.run("t2s record -p $$").err, has("not a .NET process") || has("does not listen"));
  CHECK_THAT(box.run("t2s record -- sh -c 'exit 5'").err, has("ended with status 5 and never started a .NET runtime"));
  CHECK_THAT(box.run("t2s record -- ./absent").err, has("./absent: cannot start"));
  CHECK_THAT(box.run("t2s record -o nowhere/x -- touch started").err, has("cannot write"));
  CHECK(box.names().empty());
  CHECK(record::program_name_of({"/usr/bin/dotnet", "exec", "bin/My.App.dll"}) == "My.App");
}

}  // namespace t2s::test
