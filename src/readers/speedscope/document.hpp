// A speedscope file as it is written, read as a stream. JSON keys come in any order, so frames are still indexes into
// the frame list here, and numbers still lack their unit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "json_tree.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/input.hpp"
#include "trace2speedscope/model/stack_table.hpp"

namespace t2s::speedscope {

struct FrameEntry {
  std::string name;
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct Span {
  double start;
  double end;
  StackId stack;
  // More than 1 for a sum of spans, which starts with the first of them and is as long as all together.
  std::uint32_t count = 1;
};

struct ProfileEntry {
  std::string name;
  std::string unit;
  double start_value = 0;
  std::vector<Span> spans;  // of an evented profile
  std::vector<StackId> samples;
  std::vector<double> weights;
};

struct Document {
  std::string exporter;
  std::vector<FrameEntry> frames;
  StackTable stacks;
  std::vector<ProfileEntry> profiles;
  // The value of our own key, if the file holds all of it.
  std::optional<JsonTree> own_key;
  Tally bad_events;
  // Why reading stopped early.
  std::optional<std::string> fault;
};

// Without `needs_times`, a profile's spans of one stack are summed wherever that changes no weight, so that memory does
// not grow with the length of the recording.
Document parse_document(Input& input, bool needs_times);

}  // namespace t2s::speedscope
