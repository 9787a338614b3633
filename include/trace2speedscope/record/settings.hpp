// What attach() and launch() are given, and what they return.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/record/protocol.hpp"

namespace t2s::record {

using Write = std::function<void(std::string_view bytes)>;

struct Settings {
  std::vector<std::string> event_kinds;
  std::vector<Provider> providers;
  std::optional<Nanos> duration;
  // For launch(): whether to record every .NET descendant. What is written is then a zip archive of their traces, which
  // wait in `spool_folder` until the last has ended.
  bool children = false;
  std::string spool_folder;
  Write write;
  // For the perf recorder: replaces the first bytes of the file, after the last write.
  Write rewrite_start;
  // Called after the last write, while signals are still caught.
  std::function<void()> finish;
  std::function<void(Nanos elapsed, std::uint64_t bytes)> progress;
  // How long to wait for each answer of the runtime.
  std::chrono::milliseconds timeout{15'000};
};

// A command that outlasts its recording is told to end, and is killed after this long.
constexpr std::chrono::seconds time_for_command_to_end{10};

struct Outcome {
  // The exit status of a launched command that failed by itself, and not because we ended it.
  std::optional<int> failed_status{};
  // What the system counted for a launched command and the descendants that it waited for, in user and kernel mode. For
  // .NET this includes the runtime's work on the trace.
  std::optional<Nanos> cpu_time{};
  // Whether the user ended the recording with Ctrl+C or a signal.
  bool interrupted = false;
  // Whether a launched command was still running when the recording stopped.
  bool was_ended = false;
  // Of the perf recorder: the files of names that .NET wrote because we asked, which the conversion needs.
  std::vector<std::string> perf_maps{};
  // Whether it sampled CPU time although cycles were wanted.
  bool lacked_counters = false;
  bool gave_no_samples = false;
};

}  // namespace t2s::record
