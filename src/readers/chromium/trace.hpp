// A file of trace events as it is written. Events come in any order, so nothing is weighed until all are read.
// The format is described in Google's document "Trace Event Format".
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "readers/v8/profile.hpp"
#include "readers/v8/script_frame.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::chromium {

// What tells the frames of slices apart. The texts are indexes into Trace::texts.
struct Label {
  std::uint32_t name = 0;
  std::uint32_t category = 0;
  std::uint32_t detail = 0;  // the file or function that clang worked on
  bool is_script = false;    // a call that Hermes sampled
  std::uint32_t url = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  [[nodiscard]] std::uint64_t hash() const {
    return hash_key(hash_pair(name, (std::uint64_t{category} << 32) | detail),
                    hash_pair(url, (std::uint64_t{line} << 32) | column));
  }
  bool operator==(const Label&) const = default;
};

// A "B" or "E" event.
struct Edge {
  Nanos time = 0;
  std::uint32_t label = 0;
  bool begins = false;
};

// An "X" event, or a pair of edges.
struct Slice {
  Nanos start = 0;
  Nanos end = 0;
  std::uint32_t label = 0;
};

// Both lists are in the order of the file.
struct ThreadEvents {
  std::vector<Edge> edges;
  std::vector<Slice> slices;
  v8::Samples samples;  // from the file's list "samples"; they name the nodes of Trace::stack_frames
};

// A "Profile", "ProfileChunk" or "CpuProfile" event. Chunks come from the profiler's own thread, so only the process
// and the id tie them to the event that started their profile.
struct ProfilePart {
  ProcessId process{};
  std::string id;
  ThreadId thread{};
  Nanos time = 0;
  bool is_chunk = false;
  v8::Profile profile;
};

// What the files that we write say under "otherData".
struct OwnData {
  std::string exporter;
  std::string metric;
  std::string unit;
  std::int64_t decimals = 0;

  [[nodiscard]] bool is_ours() const { return exporter.starts_with("trace2speedscope"); }
};

struct Trace {
  Trace() { texts.intern({}); }

  TextTable texts;
  InternTable<Label> labels;
  std::deque<ThreadEvents> threads;  // by thread id
  std::vector<ProfilePart> parts;
  std::vector<v8::Node> stack_frames;
  OwnData own;
  std::string recorder;
  std::string date;
  std::uint64_t async_events = 0;
  std::uint64_t slices_without_length = 0;
  Tally bad_events;
  // Why reading stopped early.
  std::optional<std::string> fault;
};

}  // namespace t2s::chromium
