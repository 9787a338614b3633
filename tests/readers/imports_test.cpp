#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s::test {

TEST_CASE("folded stacks add up, whatever their names hold", "[imports]") {
  const Loaded loaded = load_bytes("# a title\na b;Thread 12 5\na b;;Thread 12\t6000000000000\nread_[k] 0\n 4\nx;y\n");
  CHECK(loaded.stacks() == Stacks{{"a b;Thread 12", 6'000'000'000'005}, {"[no stack]", 4}});
  CHECK_THAT(loaded.messages(), has("skipped 1 line") && has("line 6"));
  CHECK(load_bytes("me@host:~$ head -n 50\na;b 1\n").stacks() == Stacks{{"a;b", 1}});
  CHECK_THAT(load_error("a;b 2000000000000000000\na;c 2000000000000000000\n"), has("limit of 2^61"));
}

TEST_CASE("a line shares only whole frames with the line before", "[imports]") {
  CHECK(load_bytes("a;b;c 1\na;b;cd 2\na;bc;d 3\na;bc 4\na;bc; 5\na;bc;;e 6\na 7\na;b;c 8\n").stacks() ==
        Stacks{{"a;b;c", 9}, {"a;b;cd", 2}, {"a;bc;d", 3}, {"a;bc", 9}, {"a;bc;e", 6}, {"a", 7}});
}

TEST_CASE("blanks, byte order marks and compilers' tiers do not split a function", "[imports]") {
  CHECK(load_bytes("main; a 1\nmain ;a 2\n").stacks() == Stacks{{"main;a", 3}});
  const std::string file = "\xEF\xBB\xBF# run\n\xEF\xBB\xBFmain;a 10\n";
  CHECK(load_bytes(file + file).stacks() == Stacks{{"main;a", 20}});
  CHECK(load_bytes(file + file).messages().empty());
  const Loaded java = load_bytes("m_[0];f_[0] 20\nm_[1];f_[1] 20\nm_[j];f_[j] 25\n");
  CHECK(java.stacks() == Stacks{{"m;f", 65}});
  CHECK(java.source.frames.size() == 2);
}

TEST_CASE("an imported name gives its facts once", "[imports]") {
  for (const std::string_view name :
       {"save! - order.rb:12", "save!", "Order#save!:3", "push!(::Vector)", "operator!=", "f(a!b)", "!x"})
    CHECK(imported_frame(name, {}).module.empty());
  const Frame method = imported_frame("app!(anonymous namespace)::f", {});
  CHECK(method.module == "app");
  CHECK(method.name_without_module() == "(anonymous namespace)::f");
  CHECK(method.has_name);
  CHECK(imported_frame("f", "app").full_name() == "app!f");
  CHECK(imported_frame("My App!?", {}).module == "My App");
  CHECK_FALSE(imported_frame("My App!?", {}).has_name);
  CHECK(imported_frame("[no stack]", {}).marker == Marker::no_stack);
  CHECK(imported_frame("[unknown]", {}).marker == Marker::other);
  CHECK(imported_frame("Process app", {}).marker == Marker::process);
  CHECK(imported_frame("Thread (7)", {}).marker == Marker::thread);
}

TEST_CASE("fractions are kept exactly", "[imports]") {
  CHECK_THAT(convert_bytes(folded_specimen()), has(R"("weights":[9.5,60.5,30])"));
  Options folded;
  folded.format = "folded";
  CHECK(convert_bytes(convert_bytes(folded_specimen()), folded) ==
        "main 95\nmain;app!solve(int) 605\nmain;parse;read 300\n");
}

TEST_CASE("a weight too small to keep, and a title that ends in a number, get a warning", "[imports]") {
  CHECK_THAT(load_bytes("a;b 1\na;c 0.0000001\na;d 0.0\na;e 0e5\n").messages(), has("rounded 1 tiny weight"));
  CHECK_THAT(load_bytes(R"({"shared":{"frames":[{"name":"a"}]},"profiles":[{"type":"sampled","unit":"nanoseconds",)"
                        R"("samples":[[0],[0],[0]],"weights":[5,0.2,0]}]})")
                 .messages(),
             has("rounded 1 tiny weight"));
  CHECK_THAT(load_bytes("Load test 3\na;b 1\n").messages(), has("if it is a title"));
  CHECK(load_bytes("[no stack] 3\na;b 1\n").messages().empty());
}

TEST_CASE("both types of speedscope profile are read, with their threads and metric", "[imports]") {
  const Loaded loaded = load_bytes(speedscope_specimen());
  CHECK(loaded.stacks() == Stacks{{"app!main", 3'500'000}, {"app!main;work", 2'500'000}});
  CHECK(loaded.source.metrics.front().name == "cpu");
  CHECK(loaded.source.label_of(loaded.source.tracks.back()) == "app (1) · io (3)");
}

TEST_CASE("keys may come in any order, and units of different kinds stay apart", "[imports]") {
  const std::string json = R"({"profiles":[{"weights":[2],"samples":[[0]],"name":"a","unit":"seconds"},
    {"samples":[[0]],"weights":[7],"unit":"bytes","extra":{"samples":[[9]]}}],"shared":{"frames":[{"line":3,"name":"f"}]}})";
  CHECK(load_bytes(json).stacks() == Stacks{{"f", 2'000'000'000}});
  CHECK(load_bytes(json, with_metric("bytes")).stacks() == Stacks{{"f", 7}});
}

TEST_CASE("our own output comes back byte for byte", "[imports]") {
  for (const std::string& trace : {nettrace_specimen(), perf_specimen(), kernel_nettrace_specimen()}) {
    const std::string once = convert_bytes(trace);
    CHECK(convert_bytes(once) == once);
  }
}

TEST_CASE("what the first release wrote still opens", "[imports]") {
  const Loaded loaded = load_file(project_path("tests/golden/0.1.0/specimen.speedscope.json"));
  CHECK(loaded.stacks() == Stacks{{"App!T.Main;App!dynamicClass.Made", 3'000'000},
                                  {"App!T.Main;App!T.Work", 3'000'000},
                                  {"App!T.Main;?!?", 6'000'000}});
  CHECK(loaded.source.label_of(loaded.source.tracks.front()) == "app (42) · Thread (1)");
  CHECK(loaded.source.metrics.front().name == "wall");
}

TEST_CASE("dotnet-trace's wrappers go, and the command line with them", "[imports]") {
  const std::string json = R"json({"exporter":"Microsoft.Diagnostics.Tracing.TraceEvent@3.1","shared":{"frames":[
    {"name":"Process64 dotnet (7) Args: --password secret"},{"name":"Threads"},{"name":"Thread (8)"},
    {"name":"App!T.Main(int32)"},{"name":"CPU_TIME"}]},
    "profiles":[{"name":"Thread (8)","unit":"milliseconds","samples":[[0,1,2,3,4]],"weights":[2]}]})json";
  const ParsedProfile profile = parse_speedscope(convert_bytes(json)).front();
  CHECK(profile.name == "dotnet (7) · Thread (8) · 2.00 ms wall");
  CHECK(profile.stacks == Stacks{{"T.Main", 2'000'000}});
  CHECK_THAT(convert_bytes(json), !has("secret"));
}

TEST_CASE("a faulty speedscope file is damage, or an error that names the place", "[imports]") {
  const std::string json = speedscope_specimen();
  CHECK_THAT(load_bytes(json.substr(0, json.find("\"type\":\"sampled\""))).messages(), has("cut off"));
  CHECK_THAT(load_bytes(replace_all(json, R"("C","frame":1)", R"("C","frame":0)")).messages(),
             has("not the innermost"));
  CHECK_THAT(load_bytes(replace_all(json, "[0,1]", "[0,5]")).messages(), has("frame 5"));
  CHECK_THAT(load_bytes(replace_all(json, "[1,2]", "[1]")).messages(), has("2 samples but 1 weight"));
  CHECK_THAT(load_error(R"({"shared":{"frames":)" + std::string(100, '[')), has("nested deeper than the limit of 64"));
  CHECK_THAT(load_error("a;b 1\n" + std::string(limits::name_bytes + 1, 'x') + " 1\n"), has("line 2: a name of"));
}

TEST_CASE("something near by is called what it is", "[imports]") {
  using namespace std::string_literals;
  const std::string serializer = "\x14\0\0\0!FastSerialization.1"s;
  CHECK_THAT(load_error(serializer + "Microsoft.Diagnostics.Tracing.Etlx.TraceLog"), has(".etlx"));
  CHECK_THAT(load_error(serializer + "GCHeapDump"), has(".gcdump"));
  CHECK_THAT(load_error("\177ELF\2\1\1\0CORE"s), has("core dump"));
  CHECK_THAT(load_error("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n"),
             has("Git LFS pointer"));
  CHECK_THAT(load_error("<!DOCTYPE html>\n<html>a;b Error 404\n"), has("HTML page"));
  CHECK_THAT(load_error("Dear all,\nthe build took\nuntil 11\n"), has("unknown format"));
  for (const std::string& profile : {speedscope_specimen(), R"({"nodes":[{"id":1,"callFrame":{}}],"samples":[1]})"s})
    CHECK_THAT(load_error('[' + profile + ']'), has("is JSON, but not a profile"));
  CHECK_THAT(load_error("\xFF\xFE\0\0a\0\0\0"s), has("UTF-32"));
  CHECK_THAT(load_error("\0\0\xFE\xFF\0\0\0a"s), has("UTF-32"));
  CHECK_THAT(load_error("\0\0\0"s + perf_specimen()), has("NUL bytes"));
  Options options;
  options.format = "pprof";
  CHECK(load_error(convert_bytes(folded_specimen(), options)).empty());
  options.format = "html";
  CHECK_THAT(load_error(convert_bytes(folded_specimen(), options)), has("page that this program wrote"));
  CHECK(load_error("") == "is empty");
}

}  // namespace t2s::test
