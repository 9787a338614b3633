#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "writers/clip_name.hpp"

namespace t2s::test {

TEST_CASE("every output and report gives the same self weight for each function", "[writers]") {
  const std::string view = GENERATE(" --view raw", " --view readable");
  for (const std::string& trace : {nettrace_specimen(), kernel_nettrace_specimen(), etl_specimen()}) {
    Sandbox box;
    box.write("t", trace);
    const auto as = [&](const std::string& format) {
      return box.succeed(formatted("t2s t -o - --format {}{}", format, view));
    };
    const Stacks self = self_of(parse_folded(as("folded")));
    REQUIRE(self.size() > 1);
    CHECK(self_of(all_stacks(parse_speedscope(as("speedscope")))) == self);
    CHECK(self_of(all_stacks(parse_speedscope(as("speedscope --all-threads")))) == self);
    CHECK(self_in_chromium(as("chromium")) == self);
    CHECK(self_in_pprof(as("pprof")) == self);
    CHECK(self_in_html(as("html")) == self);
    CHECK(self_in_svg(as("svg")) == self);
    CHECK(self_in_report(box.succeed("t2s top t --json" + view), "self") == self);
    CHECK(self_in_report(box.succeed("t2s diff t t --json" + view), "new_self") == self);
    CHECK(nlohmann::json::parse(box.run("t2s info t --json").out).at("metrics").at(0).at("total") == total_of(self));
    for (const auto& [name, weight] : self) {
      CHECK_THAT(std::string(between(as("dot"), "label=\"" + name + "\\n", "\"")),
                 has(formatted("self {} ({})", format_duration(weight), format_share(weight, total_of(self)))));
    }
  }
}

TEST_CASE("names stay text everywhere", "[writers]") {
  const std::string name = "</script>]]><b a=\"'&amp\\|`\x1b[31m\xFF";
  Sandbox box;
  box.write("t", "\x1b]0<x> 1/1 1.0: 1000 cpu-clock:\n\t10 " + name + " (/a/<m>)\n");
  const auto output = [&](const std::string& arguments) {
    const Ran ran = box.run("t2s " + arguments);
    CAPTURE(arguments);
    CHECK(ran.status == 0);
    CHECK_THAT(ran.out + ran.err, !has("\x1b"));
    CHECK(valid_utf8(ran.out) == ran.out);
    return ran.out;
  };
  const Stacks expected{{valid_utf8(name), 1000}};
  CHECK(all_stacks(parse_speedscope(output("t -o -"))) == expected);
  CHECK(self_in_chromium(output("t -o - --format chromium")) == expected);
  CHECK(self_in_html(output("t -o - --format html")) == expected);
  CHECK(self_in_report(output("top t --json"), "self") == expected);
  CHECK_THAT(output("t -o - --format html"), !has("<b a") && !has("<x>"));
  CHECK_THAT(output("t -o - --format svg"),
             has("&lt;/script&gt;]]&gt;&lt;b a=&quot;'&amp;amp") && !has("<x>") && !has("<m>"));
  CHECK_THAT(output("t -o - --format dot"), has(R"(a=&quot;'&amp;amp\\|`\\x1b)"));
  CHECK_THAT(output("t -o - --format folded"), has(R"(\x1b[31m)"));
  CHECK_THAT(output("top t --markdown"), has("| `` </script>") && has("\\|`"));
  CHECK_THAT(output("top t") + output("info t"), has(R"(\x1b[31m)") && has(R"(\x1b]0<x>)"));
}

TEST_CASE("a Chromium end comes a nanosecond early only where its name begins again", "[writers]") {
  Options options;
  options.format = "chromium";
  const std::string text =
      "a 1/2 1.000: 1000000 cpu-clock:\n\t1 f\n\t2 p\n\na 1/2 1.001: 1000000 cpu-clock:\n\t1 f\n\t2 q\n";
  CHECK_THAT(convert_bytes(text, options),
             has(R"("ph":"E","pid":1,"tid":2,"ts":999.999})") && has(R"("ph":"E","pid":1,"tid":2,"ts":2000})") &&
                 has(R"("name":"thread_name","ph":"M","pid":1,"tid":2,"args":{"name":"a"})"));
}

TEST_CASE("Chromium output loses no count to the gaps between its events", "[writers]") {
  Options options;
  options.format = "chromium";
  CHECK(self_in_chromium(convert_bytes("a;x 1\nb;x 1\nc;x 1\nc;y;x 2\n", options)) == Stacks{{"x", 5}});
}

TEST_CASE("pprof output has files and lines", "[writers]") {
  Options options;
  options.format = "pprof";
  const std::string bytes(Content::of_bytes(convert_bytes("a 1 1.0: 1 cycles:\n\t10 sum (/a)\n  sum.cpp:31\n", options))
                              .input()
                              .take(SIZE_MAX));
  const auto fields = fields_of(bytes);
  std::vector<std::string_view> strings;
  for (auto field = fields.lower_bound(6); field != fields.upper_bound(6); ++field) strings.push_back(field->second);
  REQUIRE((fields.count(4) == 1 && fields.count(5) == 1));
  CHECK(last_number(fields_of(fields.find(4)->second).find(4)->second, 2) == 31);
  CHECK(strings.at(last_number(fields.find(5)->second, 4)) == "sum.cpp");
}

TEST_CASE("every output with room says what it is, and names no folder", "[writers]") {
  Sandbox box;
  const std::string trace = nettrace_specimen();
  box.write("private/app.nettrace", trace.substr(0, trace.size() - 1));
  const std::string arguments =
      " \"$PWD/private/app.nettrace\" --exclude Made --title 'Slow start' --note 'commit 1f' --note 'run 7' ";
  for (const auto& [command, options] :
       std::vector<std::pair<std::string, std::string>>{{"convert", "-o - --format speedscope"},
                                                        {"convert", "-o - --format chromium"},
                                                        {"convert", "-o - --format svg"},
                                                        {"convert", "-o - --format html"},
                                                        {"convert", "-o - --format dot"},
                                                        {"convert", "-o - --format pprof | gzip -dc"},
                                                        {"top", "--json"},
                                                        {"top", "--markdown"},
                                                        {"diff private/app.nettrace", "--json"},
                                                        {"diff private/app.nettrace", "--markdown"},
                                                        {"diff private/app.nettrace", "-o - --format html"},
                                                        {"diff private/app.nettrace", "-o - --format svg"}}) {
    CAPTURE(command, options);
    CHECK_THAT(with_blocks_unpacked(box.succeed(formatted("t2s {}{}{}", command, arguments, options))),
               has("app.nettrace") && has("Slow start") && has("commit 1f") && has("run 7") &&
                   has("--exclude 'Made'") && has("3.00 ms wall, 25.0%") && has("cut off at byte") &&
                   (has("span 6.00 ms") || has("Length</dt><dd>6.00 ms") || has("span_ns")) && !has("private"));
  }
}

TEST_CASE("the call graph turns recursion into a cycle, and prunes what is light", "[writers]") {
  Options options;
  options.format = "dot";
  const std::string dot = convert_bytes("a;b;a;b 999\na;tiny;c 1\n", options);
  CHECK_THAT(dot, has(R"(n0 -> n1 [label=" 99.9%")") && has(R"(n1 -> n0 [label=" 99.9%")") && !has("tiny"));
}

TEST_CASE("a clipped name keeps its method", "[writers]") {
  const std::string name = "Shop!Shop.Orders.Cart`1[System.__Canon].AddItem(class System.String,int32)";
  CHECK(clip_name(name, 100) == name);
  CHECK(clip_name(name, 40) == "Shop!Shop.Orders.Cart`1[…].AddItem(…)");
  CHECK(clip_name(name, 22) == "…Cart`1[…].AddItem(…)");
  CHECK(clip_name(name, 6) == "AddIt…");
  CHECK(clip_name("std::map<int, long>::operator<<", 12) == "…operator<<");
  CHECK(clip_name("ntoskrnl!?", 6) == "ntosk…");
}

}  // namespace t2s::test
