// The streaming JSON reader, and what the formats that use it have in common.
#include <nlohmann/json.hpp>
#include <string>

#include "readers/json/json_reader.hpp"
#include "readers/speedscope/document.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/json_builders.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// Each value in thousandths, or "-", and then any fault.
std::string thousandths_in(std::string json) {
  Content content = Content::of_bytes(std::move(json));
  std::string seen;
  const JsonHandler top{.value = [&](std::string_view key, const JsonValue& value) {
    const auto number = value.scaled(3);
    seen += formatted("{}{} ", key, number ? std::to_string(*number) : "-");
  }};
  try {
    if (const auto fault = JsonReader(content.input()).read(top)) seen += fault->message;
  } catch (const Error& error) {
    seen += error.message();
  }
  return seen;
}

// a;b for 3 ns and a for 2, over and over.
std::string long_evented_profile(int rounds, std::string_view unit = "nanoseconds") {
  std::string events = R"({"type":"O","frame":0,"at":0})";
  for (int at = 0; at < 5 * rounds; at += 5)
    events += formatted(R"(,{{"type":"O","frame":1,"at":{}}},{{"type":"C","frame":1,"at":{}}})", at, at + 3);
  return formatted(
      R"({{"shared":{{"frames":[{{"name":"a"}},{{"name":"b"}}]}},"profiles":[{{"type":"evented","unit":"{}",)"
      R"("events":[{},{{"type":"C","frame":0,"at":{}}}]}}]}})",
      unit, events, 5 * rounds);
}

}  // namespace

TEST_CASE("JSON numbers keep every digit, and what is not asked for is skipped", "[profilers]") {
  CHECK(thousandths_in(R"({"a":1700000000000000.123,"skipped":[1,{"b":2}],"c":-1.5,"d":"12","e":2e3,"f":null})") ==
        "a1700000000000000123 c-1500 d12000 e2000000 f- ");
  CHECK(thousandths_in("[9223372036854775807,1e300,1.000e-2147483647]") == "- - 0 ");
}

TEST_CASE("a fault in JSON is named with its place", "[profilers]") {
  CHECK(thousandths_in("[1,2") == "1000 2000 the JSON is cut off at byte 4");
  CHECK(thousandths_in("[1 2]") == "1000 at byte 3: the JSON has a syntax error: expected ',' or ']'");
  CHECK_THAT(thousandths_in("[NaN]"), has("at byte 1: the JSON has a syntax error: expected a value"));
  CHECK_THAT(thousandths_in("[9e308]"), has("a number is too large"));
  CHECK_THAT(thousandths_in("[] []"), has("more text follows its end"));
  CHECK_THAT(thousandths_in(std::string(100'000, '[')), has("nested deeper than the limit of 64"));
  CHECK_THAT(thousandths_in(formatted("[{}1]", std::string(limits::line_bytes + 1, ' '))),
             has("longer than the limit of 16 MiB"));
}

TEST_CASE("speedscope events give the same profile however they are spelled", "[imports]") {
  // This is longer than the input's buffer.
  const std::string compact = long_evented_profile(3000);
  const Stacks expected{{"a", 6000}, {"a;b", 9000}};
  CHECK(load_bytes(compact).stacks() == expected);
  CHECK(load_bytes(nlohmann::json::parse(compact).dump(1)).stacks() == expected);

  const std::string short_one = long_evented_profile(20);
  for (const std::string_view damage : {R"("at":050})", R"("at":50x})", R"("at":})", R"("at":-50})", R"("at":50.5})",
                                        R"("at":50,"at":51})", R"("at":1000000000000000000})", R"("au":50})"}) {
    CAPTURE(damage);
    const std::string damaged = replace_all(short_one, R"("at":50})", damage);
    const Loaded quickly = load_bytes(damaged);
    const Loaded slowly = load_bytes(replace_all(damaged, ",{", ", {"));
    CHECK(quickly.stacks() == slowly.stacks());
    CHECK(quickly.damaged() == slowly.damaged());
  }
}

TEST_CASE("a speedscope file that is only summed keeps one span for each stack", "[imports]") {
  Content content = Content::of_bytes(long_evented_profile(500));
  CHECK(speedscope::parse_document(content.input(), false).profiles.at(0).spans.size() == 3);

  Options options;
  options.format = "folded";
  CHECK(parse_folded(convert_bytes(long_evented_profile(500), options)) == Stacks{{"a", 1000}, {"a;b", 1500}});
  Sandbox sandbox;
  sandbox.write("t", long_evented_profile(500));
  CHECK_THAT(sandbox.succeed("t2s top --json t"), has(R"("span_ns": 2500)"));
}

TEST_CASE("profiles and trace events give the same stacks with their keys sorted", "[profilers]") {
  for (const std::string& json : {cpu_profile_specimen(), old_cpu_profile_specimen(), heap_profile_specimen(),
                                  devtools_specimen(), slices_specimen(), hermes_specimen()}) {
    CAPTURE(json);
    const Loaded sorted = load_bytes(nlohmann::json::parse(json).dump(2));
    CHECK(sorted.stacks() == load_bytes(json).stacks());
    CHECK(sorted.messages().empty());
  }
}

TEST_CASE("a profile or a trace that is cut anywhere says so", "[profilers]") {
  for (const std::string& json :
       {cpu_profile_specimen(), heap_profile_specimen(), devtools_specimen(), hermes_specimen()}) {
    const Stacks whole = load_bytes(json).stacks();
    CHECK(load_bytes(json.substr(0, json.size() - 1)).stacks() == whole);
    for (std::size_t length = 1; length < json.size(); ++length) {
      CAPTURE(json.substr(0, length));
      const std::string start = json.substr(0, length);
      const std::string error = load_error(start);
      // The shortest starts do not show their format yet.
      if (length < 200 && !error.empty()) continue;
      REQUIRE_THAT(error.empty() ? load_bytes(start).messages() : error, has(formatted("cut off at byte {}", length)));
    }
  }
}

}  // namespace t2s::test
