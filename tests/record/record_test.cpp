// The protocol against a mock runtime. tests/end_to_end tries the real one.
#include <csignal>
#include <filesystem>
#include <future>

#include "mock_protocol.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/nettrace_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/other_processes.hpp"
#include "trace2speedscope/record/attach.hpp"

namespace t2s::test {
namespace {

using namespace std::chrono_literals;

// A kept trace has our notes before its last byte, the end mark.
bool is_copy_of(const std::string& kept, std::string_view trace) {
  return kept.starts_with(trace.substr(0, trace.size() - 1)) && kept.back() == trace.back() &&
         !load_bytes(kept).damaged();
}

// A process of our own, and a socket where its runtime would listen.
class MockRuntime {
 public:
  explicit MockRuntime(const Sandbox& box, const std::string& kind = "")
      : process_({"sleep", "60"}, ChildProcess::Streams::captured, {{"TMPDIR", box.path()}}),
        listener_(box.path(formatted("dotnet-diagnostic-{}{}-1-socket", kind, process_.pid()))) {}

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
    commands.push_back(read_command(connection));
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
      "t2s record -p {} --duration 50ms --events none --metric exceptions --keep-trace raw -o p.folded --strict",
      runtime.pid()));
  CHECK(ran.status == 0);
  CHECK(box.read("p.folded") == "T.Main;System.FormatException 1\n");
  CHECK(is_copy_of(box.read("raw"), trace));
  const std::vector<std::string> sent = commands.get();
  const std::string runtime_provider =
      ByteWriter().u64(0x28018).u32(5).u32(32).bytes(utf16z("Microsoft-Windows-DotNETRuntime")).u32(0).str();
  CHECK(sent.at(0).substr(16, 17) == ByteWriter().u8(2).u8(3).u16(0).u32(256).u32(1).u8(1).u32(2).str());
  CHECK(sent.at(0).ends_with(runtime_provider));
  CHECK(sent.at(1).substr(16) == ByteWriter().u8(2).u8(1).u16(0).u64(0x1122).str());
}

TEST_CASE("a kept trace has the names and the CPU time that the system gave", "[record]") {
  Sandbox box;
  MockRuntime runtime(box);
  const auto tid = static_cast<std::uint64_t>(runtime.pid());
  auto commands = runtime.serve(accepted + NettraceBuilder().sample(tid, 0, {0x1000}).method(0x1000, "A").finish());
  box.succeed(formatted("t2s record -p {} --events none,locks --keep-trace raw -o out", runtime.pid()));
  const StackSource source = load_file(box.path("raw")).source;
  CHECK(source.threads.at(0).name == "sleep");
  CHECK(source.threads.at(0).cpu_time.has_value());
  CHECK(source.processes.at(0).cpu_time.has_value());
  CHECK(source.events.recorded(EventKind::locks));
  CHECK_FALSE(source.events.recorded(EventKind::gc));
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
  CHECK_THROWS_WITH(record::start_session(connection, {}, 100ms), has("did not answer"));
}

TEST_CASE("if the conversion fails, the recording is kept", "[record]") {
  Sandbox box;
  MockRuntime runtime(box);
  auto commands = runtime.serve(accepted + nettrace_specimen());
  const Ran ran = box.run(
      formatted("t2s record -p {} -o out --include nothing; s=$?; cat sleep_*.nettrace; exit $s", runtime.pid()));
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, has("The recording is kept in ./sleep_"));
  CHECK(is_copy_of(ran.out, nettrace_specimen()));
}

TEST_CASE("a signal during the conversion leaves the recording, and says where", "[record]") {
  // Under nohup the recorder would inherit an ignored SIGHUP, and the test would wait for it for ever.
  REQUIRE(std::signal(SIGHUP, SIG_DFL) != SIG_ERR);
  for (const std::string keep : {"", "--keep-trace kept.nettrace"}) {
    for (const std::string signal : {"TERM", "HUP", "USR1", "KILL"}) {
      CAPTURE(keep, signal);
      Sandbox box;
      MockRuntime runtime(box);
      auto commands = runtime.serve(accepted + nettrace_specimen());
      // The output is a pipe that is full already, so the conversion cannot end before the signal. A signal that comes
      // while the recording is still ending only counts as a request to stop it, so it is sent until it works.
      const Ran ran = box.run(formatted(
          R"(mkfifo pipe; exec 3<>pipe; dd if=/dev/zero of=pipe bs=1 oflag=nonblock 2>/dev/null
             "$T2S" record -p {} -o pipe {} & recorder=$!
             until ls *.nettrace >/dev/null 2>&1 || ! kill -0 $recorder; do sleep 0.02; done
             while kill -{} $recorder 2>/dev/null; do sleep 0.1; done; wait $recorder; [ $? -gt 128 ] && ls *.nettrace)",
          runtime.pid(), keep, signal));
      const std::string name(trim(ran.out));
      REQUIRE(name.ends_with(".nettrace"));
      CHECK(is_copy_of(box.read(name), nettrace_specimen()));
      if (signal != "KILL") CHECK_THAT(ran.err, has("The recording is kept in ") && has(name));
      CHECK(box.names().size() == 3);
    }
  }
}

TEST_CASE("a metric that the program never gave is said to be absent, and leaves no file", "[record]") {
  const std::string samples_only = NettraceBuilder().sample(1, 1000, {0x1010}).method(0x1000, "Main").finish();
  for (const auto& [metric, message] : std::vector<std::pair<std::string, std::string>>{
           {"exceptions", "threw no exceptions"}, {"alloc", "allocated too little"}, {"contention", "no lock"}}) {
    Sandbox box;
    MockRuntime runtime(box);
    auto commands = runtime.serve(accepted + samples_only);
    const Ran ran = box.run(formatted("t2s record -p {} --metric {}", runtime.pid(), metric));
    CHECK(ran.status == 1);
    CHECK_THAT(ran.err, has(message) && !has("kept"));
    CHECK(box.names().size() == 1);
    commands = runtime.serve(accepted + samples_only);
    CHECK_THAT(box.run(formatted("t2s record -p {} --metric {} --keep-trace raw", runtime.pid(), metric)).err,
               has(message) && has("The recording is kept in raw"));
    CHECK(is_copy_of(box.read("raw"), samples_only));
  }
}

TEST_CASE("the kept trace replaces no file that is needed, and follows a link", "[record]") {
  Sandbox box;
  box.write("app.dll", "code");
  box.write("settings", "quiet = true\n");
  for (const char* line : {"--keep-trace ./out -o out -- true", "--keep-trace app.dll -- true ./app.dll",
                           "--keep-trace settings --config settings -- true"}) {
    const Ran ran = box.run(std::string("t2s record ") + line);
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has("--keep-trace"));
  }
  CHECK(box.run("t2s record --keep-trace app.dll -- true").status == 1);
  CHECK(box.read("app.dll") == "code");

  MockRuntime runtime(box);
  auto commands = runtime.serve(accepted + nettrace_specimen());
  CHECK(box.run(formatted("mkdir d; ln -s d/raw link; t2s record -p {} -o out --keep-trace link", runtime.pid()))
            .status == 0);
  CHECK(is_copy_of(box.read("d/raw"), nettrace_specimen()));
}

TEST_CASE("a router's socket is preferred to its own runtime's, unless it is left from before", "[record]") {
  Sandbox box;
  MockRuntime app(box, "dsrouter-");
  const LocalListener own(box.path(formatted("dotnet-diagnostic-{}-1-socket", app.pid())));
  std::filesystem::last_write_time(own.address(), std::filesystem::file_time_type::clock::now() - 1min);
  const std::string trace = nettrace_specimen();
  auto commands = app.serve(accepted + trace.substr(0, 900), trace.substr(900));
  const Ran ran = box.run(formatted("t2s record -p {} --duration 50ms -o out --keep-trace raw", app.pid()));
  CHECK_THAT(ran.err, has("the app behind it was recorded"));
  CHECK(is_copy_of(box.read("raw"), trace));
  CHECK(commands.get().size() == 2);

  box.run("touch -d '1 hour ago' *dsrouter*");
  const DiagnosticsAddress first = inspect_process(app.pid()).diagnostics_addresses.at(0);
  CHECK(first.address == own.address());
  CHECK_FALSE(first.is_routed);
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
