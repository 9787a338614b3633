// Real traces against the figures that came with them.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "readers/perf_script/chunk_parser.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {
namespace {

using Row = std::vector<std::string>;

// Without frames that are no code, and without the letter case of modules, which is an accident in the reference.
std::string code_only(std::string_view stack) {
  std::string code;
  for (std::string_view frame : split(stack, ';')) {
    if (contains(frame, "!") && !frame.starts_with("Process"))
      code.append(to_lower(take_until(frame, '!'))).append(frame).append(";");
  }
  return code;
}

// The weight that both give to the same stacks, as a share of the larger total.
double agreement(const Stacks& ours, const std::string& reference_in_ms) {
  Stacks theirs;
  for (const std::string_view line : split(trim(reference_in_ms), '\n')) {
    theirs[code_only(line.substr(0, line.rfind(' ')))] +=
        parse_decimal(line.substr(line.rfind(' ') + 1), 6).value_or(0);
  }
  Stacks mine;
  for (const auto& [stack, weight] : ours) mine[code_only(stack)] += weight;
  std::int64_t shared = 0;
  for (const auto& [stack, weight] : mine) shared += std::min(weight, theirs[stack]);
  return static_cast<double>(shared) / static_cast<double>(std::max(total_of(mine), total_of(theirs)));
}

std::string perf_text_of(const std::string& path) {
  Content content = Content::open(path);
  Diagnostics diagnostics;
  for (const Member& member : content.is_archive() ? content.archive_members(diagnostics) : std::vector<Member>()) {
    if (member.name.ends_with("perf.data.txt")) return std::string(member.open(false).input().take(SIZE_MAX));
  }
  return std::string(content.input().take(SIZE_MAX));
}

struct ReadSample {
  perf::Header header;
  std::vector<perf::FrameLine> frames;  // root first
};

// What the parser made of a file, before any naming or weighing.
struct ParsedText {
  explicit ParsedText(const std::string& path) : text(perf_text_of(path)), parser(perf::detect_style(text)) {
    const perf::Chunk& chunk = parser.parse(text);
    for (const perf::ParsedRecord& record : chunk.records) {
      if (record.header.is_side_record()) continue;
      ReadSample& sample = samples.emplace_back(ReadSample{record.header, {}});
      for (const perf::LineId id : chunk.frames_of(record)) {
        sample.frames.push_back(parser.lines()[id].value_or(perf::FrameLine{}));
      }
      std::reverse(sample.frames.begin(), sample.frames.end());
    }
  }

  std::string text;
  perf::ChunkParser parser;
  std::vector<ReadSample> samples;
};

bool is_softirq(const perf::FrameLine& frame) { return contains(frame.symbol, "softirq"); }

std::string or_dash(std::optional<std::int64_t> number) { return number ? std::to_string(*number) : "-"; }

// A form may lack a value, but must not have another one.
void check_sample(const ReadSample& sample, const Row& row, bool has_all_values) {
  const perf::Header& header = sample.header;
  const auto agrees = [&](const std::string& ours, const std::string& theirs) {
    return ours == theirs || (!has_all_values && ours == "-");
  };
  CHECK(header.comm == row.at(1));
  CHECK(agrees(or_dash(header.pid), row.at(2)));
  CHECK(or_dash(header.tid) == row.at(3));
  const auto microseconds = [](std::optional<Nanos> time) {
    return or_dash(time ? std::optional(*time / 1000) : std::nullopt);
  };
  CHECK(agrees(microseconds(header.time), microseconds(parse_decimal(row.at(4), 9))));
  CHECK(agrees(or_dash(header.period), row.at(5)));
  CHECK(agrees(header.event.empty() ? "-" : std::string(header.event), row.at(6)));
}

void check_against(const std::string& path, const std::string& expected, bool has_all_values) {
  CAPTURE(path);
  const ParsedText parsed(path);
  const std::vector<Row> rows = read_table(expected);
  auto row = rows.begin();
  for (const ReadSample& sample : parsed.samples) {
    REQUIRE(rows.end() - row > static_cast<std::ptrdiff_t>(sample.frames.size()));
    check_sample(sample, *row++, has_all_values);
    for (const perf::FrameLine& frame : sample.frames) {
      REQUIRE(frame.symbol == row->at(1));
      REQUIRE((frame.inlined || (frame.module.empty() ? "-" : frame.module) == row->at(2)));
      ++row;
    }
  }
  CHECK(row == rows.end());
}

}  // namespace

TEST_CASE("nettrace files agree with dotnet-trace's library", "[corpus]") {
  const auto folder = corpus_path("nettrace/");
  if (!folder) return;
  for (const Row& row : read_table(*folder + "expected.tsv")) {
    CAPTURE(row[0]);
    const std::string path = *folder + row[0];
    if (row[4] == "0") {
      CHECK_THROWS_WITH(load_file(path), has("has no samples"));
      continue;
    }
    const Loaded loaded = load_file(path);
    CHECK(std::to_string(loaded.source.tracks.size()) == row[3]);
    // The reference stops at the last sorted mark of a cut file.
    CHECK(std::to_string(loaded.view().total_samples()) == (row[0].starts_with("killed") ? "5614" : row[4]));
    const std::string stem = path.substr(0, path.rfind(".net"));
    const std::string only = stem + ".samples-only.folded.gz";
    const std::string reference =
        read_unpacked(path_kind(only) == PathKind::file ? only : stem + ".expected.folded.gz");
    // With six samples, the period that we give the last one is 3% of the whole.
    const double least = row[4] == "6" ? 31.878 / 32.879 : 0.99;
    for (const bool all_threads : {false, true}) {
      Options options;
      options.all_threads = all_threads;
      options.format = all_threads ? "folded" : "speedscope";
      options.reshaping.names = NameStyle::full_names;
      const std::string written = convert_bytes(read_whole_file(path, SIZE_MAX), options);
      Stacks stacks =
          all_threads ? parse_folded(written) : all_stacks(parse_speedscope(replace_all(written, ";", ":")));
      CHECK(agreement(stacks, reference) >= least);
    }
  }
}

TEST_CASE("every perf file has its expected samples, periods, threads and frames", "[corpus]") {
  const auto folder = corpus_path("perf/");
  if (!folder) return;
  for (const Row& row : read_table(*folder + "expected.tsv")) {
    CAPTURE(row[0], row[1]);
    const ParsedText parsed(*folder + row[0]);
    std::size_t samples = 0;
    std::size_t frames = 0;
    std::size_t working_samples = 0;
    std::optional<Weight> periods;
    Weight working_periods = 0;
    std::set<std::string> threads;
    for (const auto& [header, stack] : parsed.samples) {
      if (row[1] != "-" && header.event != row[1]) continue;
      ++samples;
      frames += stack.size();
      if (header.period) periods = periods.value_or(0) + *header.period;
      threads.insert(or_dash(header.pid) + "/" + or_dash(header.tid));
      const bool idle = header.is_of_idle_task() && std::none_of(stack.begin(), stack.end(), is_softirq);
      working_samples += idle ? 0 : 1;
      working_periods += idle ? 0 : header.period.value_or(0);
    }
    CHECK(formatted("{} {} {} {}", samples, or_dash(periods), threads.size(), frames) ==
          join({row.begin() + 2, row.end()}, " "));
    if (working_samples == 0) continue;
    const Loaded loaded = load_file(*folder + row[0], with_metric(row[1] == "-" ? "" : row[1]));
    CHECK(loaded.view().total_samples() == working_samples);
    if (periods) CHECK(loaded.view().total_weight() == working_periods);
  }
}

TEST_CASE("every form of a recording has the samples of perf's own interface and the threads of its report",
          "[corpus]") {
  const auto folder = corpus_path("perf/");
  if (!folder) return;
  for (const std::string& name : list_folder(*folder + "cases")) {
    const std::string stem = *folder + "cases/" + name.substr(0, name.find('.'));
    if (name.ends_with(".txt")) check_against(stem + ".txt", stem + ".expected", true);
  }
  for (const std::string& name : list_folder(*folder + "recorded")) {
    if (!name.ends_with(".txt.gz")) continue;
    CAPTURE(name);
    const std::string path = *folder + "recorded/" + name;
    const std::string recording = *folder + "recorded/" + name.substr(0, name.find('.'));
    const std::string form(split(name, '.').at(1));
    const bool has_other_frames =
        contains("mangled no-sym no-dso no-inline hide-call-graph round-events", form) || name.starts_with("sched.pid");
    if (!has_other_frames && path_kind(recording + ".expected.gz") == PathKind::file)
      check_against(path, recording + ".expected.gz", false);
    for (const Row& row : read_table(recording + ".threads.tsv")) {
      Options options = with_metric(form == "no-event" ? "" : row[0]);
      options.selection.threads.emplace_back(row[1]);
      const Loaded loaded = load_file(path, options);
      CHECK(std::to_string(loaded.view().total_samples()) == row[2]);
      if (!form.ends_with("no-period")) CHECK(std::to_string(loaded.view().total_weight()) == row[3]);
    }
  }
}

TEST_CASE("forms that carry the same facts give the same profile", "[corpus]") {
  const auto folder = corpus_path("perf/recorded/");
  if (!folder) return;
  // `own_facts` are the places in our key that hold what only that form tells.
  const auto check_same = [&](const std::string& form, const std::string& usual, const Row& own_facts = {}) {
    CAPTURE(form);
    const auto converted = [&](const std::string& name) {
      return nlohmann::json::parse(convert_bytes(read_whole_file(*folder + name + ".txt.gz", SIZE_MAX)));
    };
    Row differences;
    for (const nlohmann::json& change : nlohmann::json::diff(converted(usual), converted(form)))
      differences.push_back(replace_all(change.at("path").get<std::string>(), "/trace2speedscope/", ""));
    CHECK(differences == own_facts);
  };
  for (const char* form : {"shop.cpu", "shop.crlf", "shop.mangled", "shop.misc", "shop.utf16le-bom", "shop.utf8-bom"})
    check_same(form, "shop.default");
  check_same("shop.header", "shop.default", {"about/date", "about/recorder"});
  check_same("shop.no-period-header", "shop.default", {"about/date", "about/recorder"});
  check_same("shop.srcline", "shop.default", {"lines"});
  check_same("dwarf.srcline", "dwarf.inline", {"lines"});
  check_same("shop.switch-events", "shop.pid", {"about/span_ns"});
  check_same("shop.task-events", "shop.pid");
  CHECK(load_file(*folder + "node.unresolved.trace.zip").stacks() ==
        load_file(*folder + "node.default.txt.gz").stacks());
  CHECK(load_file(*folder + "../public/perfview/symbol-tests.trace.zip").stacks().at("mscorlib.ni!?") == 1);

  for (const auto& [form, column] :
       {std::pair("sched.switch-events.txt.gz", 3U), std::pair("sched.default.txt.gz", 4U)}) {
    Stacks expected;
    for (const Row& row : read_table(*folder + "sched.offcpu.tsv")) {
      expected[row.at(1) == "R" ? "[preempted]" : "[waiting]"] += 1000 * std::stoll(row.at(column));
    }
    const Stacks leaves = self_of(load_file(*folder + form, with_metric("wall")).stacks());
    for (const auto& [leaf, weight] : expected) CHECK(leaves.at(leaf) == weight);
  }
}

TEST_CASE("wall time from perf's switches agrees with the program's stopwatch", "[corpus]") {
  const auto folder = corpus_path("");
  if (!folder) return;
  for (const auto& [name, milliseconds] :
       {std::pair("faults/throttled-switches.perf.txt.gz", 1222),
        std::pair("causes/offcpu-every-switch.perf.txt.gz", 470 + 316 + 426 + 212),
        std::pair("causes/offcpu-dwarf.perf.txt.gz", 402 + 323 + 430 + 211),
        std::pair("causes/offcpu-context-switches.perf.txt.gz", 497 + 340 + 430 + 207)}) {
    CAPTURE(name);
    Options options = with_metric("wall");
    options.selection.threads.emplace_back("request");
    const Weight total = load_file(*folder + name, options).view().total_weight();
    CHECK(std::abs(total - milliseconds * ms) < milliseconds * ms / 100);
  }
}

}  // namespace t2s::test
