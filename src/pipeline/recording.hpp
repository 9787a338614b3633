// One recording of one command or process, into a file, by the recorder that the options name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/record/settings.hpp"
#include "trace_file.hpp"

namespace t2s {

// Throws a usage error if the recording options do not go together. It starts nothing.
void check_recorder_options(const Options& options);

// The start of the names of a recording's files: the program and the time. An empty command is the process of -p.
std::string recording_stem(const std::vector<std::string>& command, const Options& options);

struct RecordedTrace {
  // The trace is at file->path(), and stays there until file->discard().
  std::unique_ptr<TraceFile> file;
  record::Outcome outcome;
};

// Where a trace goes: to `wanted_path` if there is one, else to a new name in `folder` that starts with `stem`.
struct TracePlace {
  std::string folder;
  std::string stem;
  std::string wanted_path{};
};

// Records the command, or the process of -p if the command is empty. A command that fails is no error here.
RecordedTrace record_once(const std::vector<std::string>& command, const TracePlace& place, Job& job);

// Call while an exception is being handled. Throws it again, or one that says what became of the recording.
[[noreturn]] void fail_recording(TraceFile& trace, const std::string& metric, Diagnostics& diagnostics);

}  // namespace t2s
