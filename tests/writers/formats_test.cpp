#include <cmath>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "writers/clip_name.hpp"

namespace t2s::test {
namespace {

using Json = nlohmann::json;

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  text.remove_prefix(text.find(before) + before.size());
  return text.substr(0, text.find(after));
}

Stacks self_in_chromium(const std::string& text) {
  Stacks self;
  std::vector<std::string> open;
  std::int64_t now = 0;
  const Json document = Json::parse(text);
  for (const Json& event : document.at("traceEvents")) {
    if (event.at("ph") == "M") continue;
    const std::int64_t time = std::llround(event.at("ts").get<double>() * 1000);
    if (!open.empty() && time != now) self[open.back()] += time - now;
    now = time;
    if (event.at("ph") == "B") open.push_back(event.at("name"));
    if (event.at("ph") == "E") open.pop_back();
  }
  return self;
}

// Each field of a protobuf message, with a number as the bytes of its varint.
std::multimap<std::uint64_t, std::string_view> fields_of(std::string_view message) {
  std::multimap<std::uint64_t, std::string_view> fields;
  for (ByteCursor bytes(message); !bytes.at_end();) {
    const std::uint64_t tag = bytes.varint();
    const std::string_view rest = bytes.rest();
    const std::uint64_t value = bytes.varint();
    fields.emplace(tag >> 3, (tag & 7) == 2 ? bytes.bytes(value) : rest);
  }
  return fields;
}

std::uint64_t last_number(std::string_view message, std::uint64_t field) {
  return ByteCursor(std::prev(fields_of(message).upper_bound(field))->second).varint();
}

Stacks self_in_pprof(const std::string& packed) {
  const std::string bytes(Content::of_bytes(packed).input().take(SIZE_MAX));
  std::vector<std::string> strings;
  std::map<std::uint64_t, std::uint64_t> name_of_function;
  std::map<std::uint64_t, std::int64_t> by_leaf;
  for (const auto& [field, value] : fields_of(bytes)) {
    if (field == 6) strings.emplace_back(value);
    if (field == 5) name_of_function[last_number(value, 1)] = last_number(value, 2);
    if (field == 2) by_leaf[last_number(value, 1)] += static_cast<std::int64_t>(last_number(value, 2));
  }
  Stacks self;
  for (const auto& [leaf, weight] : by_leaf) self[strings.at(name_of_function.at(leaf))] += weight;
  return self;
}

Stacks self_in_html(const std::string& page) {
  const Json data = Json::parse(between(page, R"(type="application/json">)", "</script>"));
  Stacks self;
  for (const Json& thread : data.at("threads")) {
    std::size_t node = 0;
    for (std::size_t place = 0; place < thread.at("steps").size(); ++place) {
      node += thread.at("steps").at(place).get<std::size_t>();
      const Json& frame = data.at("frames").at(data.at("nodeFrames").at(node - 1).get<std::size_t>());
      self[frame.at(0).get<std::string>()] += thread.at("weights").at(place).get<std::int64_t>();
    }
  }
  return self;
}

// A box's width, less those of the boxes that stand on it.
Stacks self_in_svg(const std::string& svg) {
  Stacks self;
  std::map<int, std::string> name_at_height;
  for (const std::string_view line : split(svg, '\n')) {
    if (!line.starts_with("<g data-left")) continue;
    const std::int64_t width = std::stoll(std::string(between(line, "data-width=\"", "\"")));
    const int y = std::stoi(std::string(between(line, " y=\"", "\"")));
    self[name_at_height[y] = between(line, "<title>", "&#10;")] += width;
    if (name_at_height.contains(y - 18)) self[name_at_height[y - 18]] -= width;
  }
  std::erase_if(self, [](const auto& entry) { return entry.second == 0; });
  return self;
}

Stacks self_in_report(const std::string& text, const char* key) {
  Stacks self;
  const Json report = Json::parse(text);
  for (const Json& row : report.at("rows")) {
    if (row.at(key) != 0) self[row.at("name").get<std::string>()] += row.at(key).get<std::int64_t>();
  }
  return self;
}

}  // namespace

TEST_CASE("every output and report gives the same self weight for each function", "[writers]") {
  for (const std::string& trace : {nettrace_specimen(), kernel_nettrace_specimen(), etl_specimen()}) {
    Sandbox box;
    box.write("t", trace);
    const auto as = [&](const std::string& format) { return box.run("t2s t -o - --format " + format).out; };
    const Stacks self = self_of(parse_folded(as("folded")));
    REQUIRE(self.size() > 1);
    CHECK(self_of(all_stacks(parse_speedscope(as("speedscope")))) == self);
    CHECK(self_of(all_stacks(parse_speedscope(as("speedscope --all-threads")))) == self);
    CHECK(self_in_chromium(as("chromium")) == self);
    CHECK(self_in_pprof(as("pprof")) == self);
    CHECK(self_in_html(as("html")) == self);
    CHECK(self_in_svg(as("svg")) == self);
    CHECK(self_in_report(box.run("t2s top t --json").out, "self") == self);
    CHECK(self_in_report(box.run("t2s diff t t --json").out, "new_self") == self);
    CHECK(Json::parse(box.run("t2s info t --json").out).at("metrics").at(0).at("total") == total_of(self));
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
