// Everything that a user can ask for, already checked and parsed, and the job that a command is given. Commands print
// nothing: all that a user should hear is in the job's diagnostics, or in the Error that they throw.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/symbols/symbol_finder.hpp"
#include "trace2speedscope/transforms/grouping.hpp"
#include "trace2speedscope/transforms/owner_frames.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/select.hpp"
#include "trace2speedscope/writers/function_reports.hpp"

namespace t2s {

// The view for a user who names none. With advice, the summary says when the readable one would help.
enum class UsualView : std::uint8_t { raw, raw_with_advice, readable };

struct Reshaping {
  std::optional<View> view;  // empty: the usual one for the output
  std::vector<Pattern> my_code;
  std::vector<Pattern> include;
  std::vector<Pattern> exclude;
  std::vector<Pattern> exclude_leaf;
  std::vector<Pattern> focus;
  Grouping grouping;
  bool no_waits = false;
  bool repair_stacks = false;
  bool collapse_recursion = false;
  bool invert = false;
  bool count_samples = false;
  double min_percent = 0;
  bool raw_names = false;     // on the stacks of the readable view
  bool waits_apart = false;   // as transforms/waiting_threads.hpp says
  bool merges_lines = false;  // before the shape of the stacks is changed
  NameStyle names = NameStyle::short_names;
};

struct ReportOptions {
  ReportStyle style;
  std::optional<std::size_t> rows;
  std::optional<bool> sort_by_total;
  TopSubject subject = TopSubject::function;
  std::vector<Pattern> callers;
  std::optional<double> fail_over;
  std::optional<double> fail_total{};
  double tolerance = 5;  // of `check`, in percent

  // A table is for reading, and JSON for programs. Zero asks for all rows.
  [[nodiscard]] std::size_t row_limit() const {
    const std::size_t limit = rows.value_or(style.format == ReportFormat::json ? 0 : 20);
    return limit == 0 ? SIZE_MAX : limit;
  }
};

struct RecordOptions {
  std::optional<std::int64_t> pid;
  std::vector<std::string> command;
  std::optional<Nanos> duration;
  std::string keep_trace;
  // Each value of --events and of --providers is a list.
  std::vector<std::string> events;
  std::vector<std::string> providers;
  bool children = false;
  std::optional<std::uint32_t> repetitions{};
  // For `check`: whether the inputs are command lines to record.
  bool inputs_are_commands = false;
  // The kernel's perf events, in place of the .NET runtime. The next two go with it.
  bool uses_perf = false;
  std::optional<bool> unwinds_with_dwarf;
  std::optional<std::uint32_t> frequency;
};

struct Options {
  std::vector<std::string> inputs;
  std::string input_format;  // empty: tell it from the content
  std::string metric;        // empty: the trace's main one
  std::string config;        // where some of these came from
  std::string title;
  std::vector<std::string> notes;
  bool strict = false;
  bool keep_command_line = false;
  bool event_payloads = false;
  unsigned jobs = 1;

  Selection selection;
  std::set<std::uint32_t> cpus;
  Reshaping reshaping;
  SymbolOptions symbols;
  // Paths from a config file or the environment serve all kinds of trace, so only typed ones can be a mistake.
  bool symbols_typed = false;

  std::string output;  // empty: named after the input
  std::string format;  // empty: by the output's ending
  bool all_threads = false;
  ThreadFrames thread_frames = ThreadFrames::none;
  std::optional<std::uint64_t> max_size;
  std::vector<std::string> sources;  // folders of source files, for the page
  ReportOptions report;
  RecordOptions record;
};

// Tells of work that takes a while. It may be called from any thread; a total of zero is an unknown one. An empty
// activity says that the work is over.
using Progress = std::function<void(std::string_view activity, std::uint64_t done, std::uint64_t total)>;

// What a command works with.
struct Job {
  Options options;
  Diagnostics diagnostics;
  Progress progress;
};

std::string_view program_version();
// The values of Options::input_format and Options::format.
std::vector<std::string> input_format_names();
std::vector<std::string> output_format_names();

}  // namespace t2s
