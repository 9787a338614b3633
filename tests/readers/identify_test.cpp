// A file is read right, or refused under its true name.
#include <array>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/input_formats.hpp"
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/json_builders.hpp"
#include "support/pprof_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "support/stack_reports.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::test {
namespace {

using TextAndCause = std::pair<std::string, std::string>;

Options with_input_format(std::string format) {
  Options options;
  options.input_format = std::move(format);
  return options;
}

// "NN" in the prefix stands for the line's number.
std::string with_line_prefix(std::string_view text, std::string_view prefix) {
  std::string prefixed;
  for (int number = 1; !text.empty(); ++number)
    prefixed += formatted("{}{}\n", replace_all(prefix, "NN", std::to_string(number)), take_until(text, '\n'));
  return prefixed;
}

// Windows PowerShell decodes a program's output as one character a byte, and saves it as UTF-16.
std::string through_powershell(std::string_view bytes) {
  std::string saved = "\xFF\xFE";
  for (const char byte : replace_all(bytes, "\n", "\r\n")) saved.append({byte, '\0'});
  return saved;
}

// Compressed data that is long enough to hold many line feeds.
std::string incompressible_trace() {
  std::mt19937 random(14);
  std::string text;
  for (int line = 0; line < 2000; ++line) text += formatted("main;f{:x} 1\n", random());
  return text;
}

}  // namespace

TEST_CASE("a signature counts for more than the shape of a line", "[imports]") {
  const std::string json = R"({"$schema":"https://www.speedscope.app/file-format-schema.json",
"shared":{"frames":[{"name":"a"}]},"profiles":[
{"type":"sampled","name":"t 5 1.500000: x: y","unit":"none","samples":[[0]],"weights":[9]}]})";
  CHECK(load_bytes(json).stacks() == Stacks{{"a", 9}});
  CHECK(load_bytes(replace_all(json, "\n", "\r")).stacks() == Stacks{{"a", 9}});
}

TEST_CASE("folded stacks may start with any name", "[imports]") {
  for (const std::string name : {"{main}", "[no stack]", "module App", "<html>", "MDMP", "PERFILE2",
                                 "{\"shared\":", "t 5 1.5: x: y", "C# compiler", "Call graph:", "64 bytes"}) {
    CAPTURE(name);
    const Loaded alone = load_bytes(name + " 5\n");
    CHECK(alone.stacks() == Stacks{{name, 5}});
    CHECK(alone.messages().empty());
    CHECK(load_bytes(formatted("{0};a 5\n{0};b 2\n", name)).stacks() == Stacks{{name + ";a", 5}, {name + ";b", 2}});
  }
}

TEST_CASE("tracepoints that end in a number are still perf text", "[imports]") {
  const Loaded loaded = load_bytes("app 1234567 [000] 5.000001: raw_syscalls:sys_exit: NR 1 = 12\n");
  CHECK(loaded.stacks() == Stacks{{"[no stack]", 1}});
}

TEST_CASE("a guess that leaves most lines unreadable is refused, unless the user made it", "[imports]") {
  std::string text;
  for (int line = 0; line < 20'000; ++line) text += "a;b;c 1\n";
  for (int line = 0; line < 20'001; ++line) text += "something else\n";
  CHECK_THAT(load_error(text), has("20,001 of its 40,001 lines") && has("line 20001"));
  const Loaded named = load_bytes(text, with_input_format("folded"));
  CHECK(named.stacks() == Stacks{{"a;b;c", 20'000}});
  CHECK(named.damaged());
}

TEST_CASE("other profilers' files are refused by name", "[imports]") {
  using namespace std::string_literals;
  const std::vector<TextAndCause> files{
      {"# callgrind format\nversion: 1\nevents: Ir\n\nfn=(1) main\n0 12\n0 5\n+1 3\n", "callgrind"},
      {"cmd: app\nevents: Ir Dr\nfl=a.c\nfn=main\n12 2 1\n13 3 0\n14 1 1\n15 4 1\n16 4 1\n", "cachegrind"},
      {"desc: (none)\ncmd: ls\ntime_unit: i\n#-----------\nsnapshot=0\n", "massif"},
      {"Attaching 1 probe...\nopened a.txt\n", "bpftrace, but with no counted stacks"},
      {"CPU     ID                    FUNCTION:NAME\n  0     12   read:entry\n", "DTrace, but with no counted stacks"},
      {"Analysis of sampling app (pid 5) every 1 millisecond\nProcess: app\n", "macOS `sample` with no threads"},
      {R"({"callFrame":{"url":""}})", "not a whole .cpuprofile"},
      {"Weight\tSelf Weight\t\tSymbol Name\n4 ms\t0 s\t \tmain\n", "Instruments"},
      {"Function Stack,CPU Time:Self,Module\nTotal,0.0,[Unknown]\n", "VTune"},
      {"Level,Function Name,Number of Calls\n0,\"app\",1\n", "Visual Studio"},
      {"# tracer: nop\n#\n  app-12  [000] d..2  5.000001: sched_switch: prev_pid=12\n", "ftrace"},
      {"\n Performance counter stats for 'ls':\n\n   1.2 msec task-clock\n", "perf stat"},
      {"2026-03-01 10:00:00\nFull thread dump OpenJDK:\n\n\"main\" #1\n\tat App.main(App.java:3)\n", "thread dump"},
      {"{\n  \"meta\": {\n    \"interval\": 1,\n    \"stackwalk\": 1\n  },\n  \"shared\": {}\n}\n", "Firefox"},
      {"{\n  \"threads\": [\n    {\"name\": \"t 5 1.5: x: y\"}\n  ]\n}\n", "JSON, but not"},
      {"<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>", "download may have failed"},
      {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\x27"s, "gperftools"},
      {"srv;accept 10 12\nsrv;serve 5 0\n", "two counts on each line"},
      {"srv;accept [1 12]\nsrv;serve [5 60]\n", "counts in brackets"},
  };
  for (const auto& [text, cause] : files) {
    CAPTURE(text);
    CHECK_THAT(load_error(text), has(cause));
  }
  CHECK_THAT(load_error("<?xml version=\"1.0\"?>\n<project/>"), has("XML") && !has("download"));
  CHECK(load_bytes("main;worker 1 5\n", with_input_format("folded")).stacks() == Stacks{{"main;worker 1", 5}});
}

TEST_CASE("what stays unread is named, with the way to something that is read", "[imports][profilers]") {
  using namespace std::string_literals;
  const std::string packet = bytes_field(1, number_field(8, 1'000'000) + bytes_field(11, "") + number_field(10, 1));
  const std::string first_packet = bytes_field(1, bytes_field(6, number_field(2, 6)) + number_field(3, 1000));
  const std::string scope = bytes_field(2, bytes_field(2, bytes_field(1, number_field(1, 1) + number_field(2, 2))));
  const std::string otlp = bytes_field(1, bytes_field(1, "") + scope);
  const std::vector<std::array<std::string, 3>> files{
      {first_packet + packet + packet, "Perfetto", "traceconv"},
      {gzipped(packet + packet + packet), "Perfetto", "traceconv"},
      {otlp, "OTLP", "as pprof"},
      {otlp + bytes_field(2, bytes_field(5, "") + bytes_field(5, "cpu")), "OTLP", "as pprof"},
      {R"({"resourceProfiles":[{"scopeProfiles":[{"profiles":[{"samples":[]}]}]}]})", "OTLP", "as pprof"},
      {"\xFB\xA9\3\xFA\1~\xE9\0\0\0\0"s, "cProfile", "py-spy"},
      {"         4 function calls in 0.001 seconds\n\n   Ordered by: name\n", "cProfile", "py-spy"},
      {R"({"meta":{"preprocessedProfileVersion":49},"shared":{},"threads":[]})", "samply", "perf record"},
      {"# callgrind format\nevents: Ir\n", "callgrind", "perf record"},
      {build_zip({{"a.trace/form.template", "bplist00"}, {"a.trace/b", "x 1\n"}}), "Instruments", "xctrace export"},
      {build_tar({{"a.trace/corespace/run1/core/table", "?"}}), "Instruments", "xctrace export"},
  };
  for (const auto& [bytes, name, way] : files) {
    CAPTURE(bytes);
    CHECK_THAT(load_error(bytes), has(name) && has(way));
  }
}

TEST_CASE("another tool's banner does not hide text that we read", "[imports]") {
  CHECK(load_bytes("Attaching 1 probe...\na;b 1\na;c 2\n").stacks() == Stacks{{"a;b", 1}, {"a;c", 2}});
  CHECK(load_bytes("{\"level\":\"info\"}\n" + perf_specimen()).stacks() == load_bytes(perf_specimen()).stacks());
}

TEST_CASE("a prefix on each line is named, and never joins the names", "[imports]") {
  const std::vector<TextAndCause> prefixes{
      {"2026-03-01T10:00:00.1234567Z ", "time stamp"},
      {"2026-03-01T10:00:00.123456Z 00O ", "time stamp"},
      {"build\tRun the profile\t2026-03-01T10:00:00.1234567Z ", "time stamp"},
      {"[2026-03-01T10:00:00.123Z] ", "time stamp"},
      {"10:00:00  ", "time stamp"},
      {"[10:00:00] :\t [Step 1/2] ", "time stamp"},
      {"[Container] 2026/03/01 10:00:00 ", "time stamp"},
      {"Mar  1 10:00:00 host app[12]: ", "time stamp"},
      {"#12 0.345 ", "time stamp"},
      {"web-1  | ", "container's name"},
      {"[pod/web-5d/app] ", "container's name"},
      {"     NN\t", "line number"},
      {"NN:", "line number"},
      {"out/a.folded:NN:", "file's name"},
      {"> ", "quotation mark"},
      {"\x1B[01;31m\x1B[Ka\x1B[m\x1B[K", "colour codes"},
      {"\x1B[0;32m\x1B[0m", "colour codes"},
  };
  for (const auto& [prefix, cause] : prefixes) {
    CAPTURE(prefix);
    for (const std::string& text : {perf_specimen(), folded_specimen()})
      CHECK_THAT(load_error(with_line_prefix(text, prefix)), has(cause));
  }
  CHECK(load_bytes("7:worker;a 1\n7:worker;b 2\n").stacks() == Stacks{{"7:worker;a", 1}, {"7:worker;b", 2}});
}

TEST_CASE("a printed report keeps its unit through no-break spaces, and is refused with colour codes", "[imports]") {
  for (const std::string& text : {bcc_specimen(), bpftrace_specimen(), dtrace_specimen(), macos_sample_specimen()}) {
    CAPTURE(text);
    const Loaded clean = load_bytes(text);
    const Loaded pasted = load_bytes(replace_all(text, " ", "\xC2\xA0"));
    CHECK(pasted.stacks() == clean.stacks());
    CHECK(pasted.messages() == clean.messages());
    const std::size_t end = text.find('\n');
    CHECK_THAT(load_error(formatted("\x1B[32m{}\x1B[0m{}", text.substr(0, end), text.substr(end))),
               has("colour codes in it, from line 1"));
  }
}

TEST_CASE("a no-break space that spoils a line is named, and one in a name is kept", "[imports]") {
  CHECK_THAT(load_bytes("a;b 1\na;c\xC2\xA0"
                        "2\na;d 3\n")
                 .messages(),
             has("line 2") && has("no-break space"));
  for (const std::string& text : {perf_specimen(), folded_specimen()})
    CHECK_THAT(load_error(replace_all(text, " ", "\xC2\xA0")), has("no-break spaces from line 1"));
  CHECK(load_bytes("a;x\xC2\xA0y 1\n").stacks() == Stacks{{"a;x\xC2\xA0y", 1}});
}

TEST_CASE("text above JSON is skipped as damage, and text above XML is named", "[imports]") {
  for (const std::string& json : {slices_specimen(), speedscope_specimen(), perfview_json_specimen()}) {
    CAPTURE(json);
    const Loaded loaded = load_bytes(formatted("$ cat profile\n[info] done\n{}", json));
    CHECK(loaded.stacks() == load_bytes(json).stacks());
    CHECK_THAT(loaded.messages(), has("skipped 2 lines") && has("$ cat profile"));
  }
  for (const std::string& xml : {xctrace_specimen(), perfview_specimen()})
    CHECK_THAT(load_error(formatted("$ cat profile\n{}", xml)), has("other text above it"));
}

TEST_CASE("NUL bytes are named in text that is not all ASCII", "[imports]") {
  CHECK_THAT(load_error(formatted("main;größe 1\nmain;f{} 2\n", '\0')), has("NUL bytes"));
}

TEST_CASE("text in a form that we do not read gets its cause, even with its format named", "[imports]") {
  for (const auto& [text, format] :
       {TextAndCause{folded_specimen(), "folded"}, TextAndCause{perf_specimen(), "perf"}}) {
    for (const Options& options : {Options{}, with_input_format(format)}) {
      CHECK_THAT(load_error(utf8_to_utf16(text), options), has("UTF-16 with no byte order mark"));
      CHECK_THAT(load_error('\0' + utf8_to_utf16(text), options), has("UTF-16 with no byte order mark"));
      CHECK_THAT(load_error(replace_all(text, "\n", "\r"), options), has("carriage return alone"));
    }
  }
}

TEST_CASE("a binary file that was taken for text gets its cause", "[imports]") {
  const std::string nettrace = read_unpacked(project_path("tests/data/dynamic-methods.nettrace.gz"));
  const std::string gzip = gzipped(incompressible_trace());
  Sandbox box;
  for (const std::string& bytes : {nettrace, etl_specimen(), gzip, build_zip({{"a.gz", gzip}})}) {
    CAPTURE(bytes.substr(0, 4));
    CHECK_THAT(load_error(through_powershell(bytes)), has("PowerShell's `>`"));
    // Later versions of PowerShell save as UTF-8, with a replacement for each byte that is not.
    CHECK_THAT(load_error(valid_utf8(bytes)), has("PowerShell's `>`"));
    box.write("trace", replace_all(bytes, "\n", "\r\n"));
    const Ran ran = box.run("t2s top trace");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.err, has("line ends were changed"));
  }
  const std::string windows_text = replace_all(incompressible_trace(), "\n", "\r\n");
  CHECK(total_of(load_bytes(build_zip({{"a.folded", windows_text}})).stacks()) == 2000);
}

TEST_CASE("an archive's traces that were passed over are named", "[imports]") {
  const std::string zip =
      build_zip({{"a.json", speedscope_specimen()}, {"b.txt", perf_specimen()}, {"c.txt", "notes"}});
  const Loaded loaded = load_bytes(zip);
  CHECK(loaded.stacks() == load_bytes(perf_specimen()).stacks());
  CHECK_THAT(loaded.messages(), has("read b.txt") && has("passed over a.json (speedscope);"));
  CHECK(load_bytes(zip, with_input_format("speedscope")).messages().empty());
  CHECK_THAT(load_error(build_zip({{"a.json", R"({"snapshot":{}})"}, {"c.txt", "notes"}})),
             has("a.json is a V8 heap snapshot"));
}

TEST_CASE("a recording is known by its content, inside any wrapper", "[imports]") {
  Sandbox box;
  CHECK(recording_format_of(box.write("a", nettrace_specimen())) == "nettrace");
  CHECK(recording_format_of(box.write("b", gzipped(etl_specimen()))) == "etl");
  CHECK(recording_format_of(box.write("c", build_zip({{"x", "text"}, {"y", gzipped("PERFILE2")}}))) == "perf");
  CHECK_FALSE(recording_format_of(box.write("d.nettrace", speedscope_specimen())));
  CHECK_FALSE(recording_format_of(box.write("e", build_zip({{"x", perf_specimen()}}))));
  CHECK_FALSE(recording_format_of(box.write("f", "PK\3\4")));
  CHECK_FALSE(recording_format_of(box.path("missing")));
}

}  // namespace t2s::test
