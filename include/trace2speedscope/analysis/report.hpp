// The diagnosis of a recording, as data. Writers only spell it. docs/report.md states the rules and their thresholds.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/analysis/raw_evidence.hpp"
#include "trace2speedscope/views/top_rows.hpp"

namespace t2s {

struct Finding {
  enum class Kind : std::uint8_t {
    hot_code,
    awaiting,
    blocked,
    lock,
    starvation,
    gc,
    jit,
    exceptions,
    spinning,
    preempted,
  };
  Kind kind;
  std::string text;
  double share = 0;                 // of the application's time, from 0 to 1
  std::vector<std::string> frames;  // the application's own, the most to blame first
  std::string top_options;          // the options with which `top` shows more, quoted for a shell
  std::string other_culprit{};      // a library's function or a request, where `frames` has none to blame
};

// "hot-code" and so on.
std::string_view name_of(Finding::Kind kind);

// The requests of one name.
struct RequestSummary {
  struct Parts {
    Nanos running = 0;
    Nanos blocked = 0;
    Nanos awaiting = 0;
  };
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t unfinished = 0;  // those among them that the recording or a window cut short
  Nanos total = 0;
  Nanos median = 0;
  Nanos longest = 0;
  std::optional<Parts> parts{};
};

struct GcSummary {
  std::uint64_t count = 0;
  std::array<std::uint64_t, 3> by_generation{};
  Nanos pause = 0;
  Nanos longest_pause = 0;
};

struct JitSummary {
  std::uint64_t methods = 0;
  Nanos total = 0;
};

struct LockSummary {
  std::uint64_t waits = 0;
  Nanos total = 0;
  std::vector<std::string> waiters;
  std::vector<std::string> holders;
};

struct ExceptionSummary {
  std::string type;
  std::uint64_t throws = 0;
  std::uint64_t rethrows = 0;
  std::vector<std::string> frames;
};

// A row of the tree of processes. Children follow their parent.
struct ProcessShare {
  Process process;
  std::size_t depth = 0;
  Totals weights;  // the total includes its descendants
};

// A section for which the trace has no events is empty, which is not the same as none having happened.
struct Report {
  About about;
  std::vector<std::string> warnings;  // how far to trust the recording, and how to make a better one
  std::vector<Finding> findings;      // the weightiest first

  // The functions and processes are weighed in this metric, without the waits.
  Metric metric;
  Weight running = 0;
  std::vector<TopRow> functions;      // the application's own; their self weight includes the libraries that they call
  std::vector<std::string> hot_path;  // from the outermost caller to the hottest function
  std::vector<ProcessShare> processes;

  std::optional<std::vector<RequestSummary>> requests;
  std::optional<GcSummary> gc;
  std::optional<JitSummary> jit;
  std::optional<std::vector<LockSummary>> locks;
  std::optional<std::vector<ExceptionSummary>> exceptions;
};

// The source has the readable view's stacks and sorted events.
Report make_report(const StackSource& source, const RawEvidence& raw);

}  // namespace t2s
