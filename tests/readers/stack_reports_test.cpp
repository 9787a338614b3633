// What holds for all the formats in support/stack_reports.hpp, and for the XML under two of them.
#include "support/stack_reports.hpp"

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {
namespace {

std::vector<std::string> stack_reports() {
  return {xctrace_specimen(), macos_sample_specimen(), dtrace_specimen(),        bpftrace_specimen(),
          bcc_specimen(),     perfview_specimen(),     perfview_json_specimen(), perfview_text_stacks_specimen()};
}

std::string repeated_text(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace

TEST_CASE("a report of stacks is the same with CRLF, and when it is stored and read back", "[profilers]") {
  for (const std::string& text : stack_reports()) {
    CAPTURE(text);
    const Loaded loaded = load_bytes(text);
    CHECK(load_bytes(replace_all(text, "\n", "\r\n")).stacks() == loaded.stacks());
    const Loaded stored = load_bytes(convert_bytes(text));
    CHECK(stored.view().total_weight() == loaded.view().total_weight());
    CHECK(stored.stacks().size() == loaded.stacks().size());
    CHECK(stored.source.metrics.at(0).name == loaded.source.metrics.at(0).name);
  }
}

TEST_CASE("a cut report of stacks never gains weight, and cut XML or JSON is always damage", "[profilers]") {
  for (const std::string& text : stack_reports()) {
    const Weight whole = load_bytes(text).view().total_weight();
    const bool has_closing = text.starts_with('<') || text.starts_with('{');
    Options options;
    options.input_format = load_bytes(text).source.about.inputs.at(0).format;
    std::size_t read = 0;
    for (std::size_t length = 0; length < trim_back(text).size(); ++length) {
      try {
        const Loaded loaded = load_bytes(text.substr(0, length), options);
        ++read;
        if (loaded.view().total_weight() > whole || (has_closing && !loaded.damaged())) FAIL(text.substr(0, length));
      } catch (const Error&) {
        continue;
      }
    }
    CHECK(read > 0);
  }
}

TEST_CASE("a report of stacks with a flipped byte is read into a valid model, or refused", "[profilers]") {
  for (const std::string& text : stack_reports()) {
    std::size_t read = 0;
    Options options;
    options.input_format = load_bytes(text).source.about.inputs.at(0).format;
    for (std::size_t index = 0; index < text.size(); ++index) {
      std::string flipped = text;
      flipped[index] = static_cast<char>(flipped[index] ^ (1 << index % 8));
      if (load_error(flipped, options).empty()) ++read;
    }
    CHECK(read > 0);
  }
}

TEST_CASE("a thread's name that was cut inside a character is valid UTF-8 in pprof output", "[profilers]") {
  Options options;
  options.format = "pprof";
  Content written = Content::of_bytes(convert_bytes("@[\n    f+1\n, 12, gr\xC3]: 2\n", options));
  CHECK_THAT(std::string(written.head()), has("gr\xEF\xBF\xBD") && !has("gr\xC3"));
}

TEST_CASE("a row of xctrace cannot take a negative weight from another table", "[profilers]") {
  const std::string other = R"(<row><weight id="1">-5</weight></row></node><node><schema name="time-profile"/>)";
  const std::string rows = R"(<row><weight ref="1"/></row><row><weight>9</weight></row>)";
  CHECK(total_of(load_bytes(xctrace_table(other + rows, "counters")).stacks()) == 9);
}

TEST_CASE("XML that could declare entities is refused", "[profilers]") {
  for (const std::string declaration :
       {R"([<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">])", R"([<!ENTITY b SYSTEM "b.txt">])", R"(SYSTEM "stacks.dtd")"}) {
    for (const std::string root : {"StackSource", "trace-query-result"}) {
      CHECK_THAT(
          load_error(formatted("<?xml version=\"1.0\"?>\n<!DOCTYPE {0} {1}>\n<{0}>&b;</{0}>", root, declaration)),
          has("line 2") && has("entities"));
    }
  }
  CHECK_THAT(load_error("<!-- <a> --><StackSource>&b;</StackSource>"), has("line 1") && has("undefined entity"));
}

TEST_CASE("XML and stacks past a limit are refused", "[profilers]") {
  CHECK_THAT(load_error(formatted("<StackSource>{}", repeated_text("<a>", 64))), has("nested deeper"));
  const std::string long_text(limits::line_bytes + 2 * limits::mebibyte, 'a');
  CHECK_THAT(load_error(formatted("<StackSource a=\"{}\"/>", long_text)), has("longer than the limit"));
  CHECK_THAT(load_error(formatted("<StackSource><Frame>{}", long_text)), has("longer than the limit"));
  const std::size_t too_many = limits::stack_depth + 1;
  for (const std::string& text :
       {formatted("<StackSource><Sample>{}</Sample>", repeated_text("a\n", too_many)),
        xctrace_table(formatted(R"(<backtrace><frame id="1"/>{})", repeated_text(R"(<frame ref="1"/>)", too_many))),
        formatted("{}@[\n{}", bpftrace_specimen(), repeated_text(" a\n", too_many))})
    CHECK_THAT(load_error(text), has("a stack is deeper than the limit"));
}

}  // namespace t2s::test
