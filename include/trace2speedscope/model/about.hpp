// What a profile says of itself: where it came from, and what was done to it. Outputs that have room carry it, and our
// speedscope files bring it back. It holds no folder name and no command line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/base/ids.hpp"

namespace t2s {

struct InputFile {
  std::string name;  // without its folder; empty for a pipe or a recording that was not kept
  std::string format;
};

struct AppliedOption {
  std::string option;     // "--exclude 'Sleep'"
  std::string dropped{};  // "3.20 s wall, 76.1%", for an option that drops samples
};

struct About {
  // A list of thousands would outweigh the profile.
  static constexpr std::size_t most_listed = 20;

  std::vector<InputFile> inputs;  // the first `most_listed`
  std::uint64_t input_count = 0;
  // Readers fill these three where the trace says.
  std::string recorder;  // "perf 6.1.187"
  std::string runtime;   // ".NET 10.0.0"
  std::string date;      // "2026-03-01T10:00:00Z", or without the Z where the zone is not known
  // The kinds of event that `record` asked for, in the words of --events; empty if that is not known. Of several
  // inputs, those that all have.
  std::vector<std::string> recorded_events;
  // From the first sample to the end of the last, before any selection; of several inputs, the longest.
  Nanos span = 0;
  std::vector<AppliedOption> options;  // in the order of their use
  std::vector<std::string> damage;     // the first `most_listed`
  std::string title;
  std::vector<std::string> notes;
  // How many runs of one command the profile keeps apart, by Process::repetition. Zero for any other profile.
  std::uint32_t repetitions = 0;
  // The exit status of a command that failed while `record` ran it. Else zero.
  int failed_status = 0;

  // For profiles that are added together.
  void merge(const About& other);
};

}  // namespace t2s
