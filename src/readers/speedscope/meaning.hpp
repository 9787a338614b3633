// What the frames and profiles of a document stand for. Our own key says so; for other files it is read from names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::speedscope {

struct FrameMeaning {
  // FrameId::invalid leaves the frame out of its stacks.
  FrameId frame = FrameId::invalid;
  // For a frame that stands for a process: the samples below it are of that process, whatever their profile says.
  std::optional<ProcessId> process{};
};

struct ProfileMeaning {
  Thread thread;
  MetricId metric{};
  // How many samples the profile has of each process, where the file says.
  std::map<ProcessId, std::uint64_t> samples{};
};

// Both lists are in the document's order.
struct Meaning {
  std::vector<FrameMeaning> frames;
  std::vector<ProfileMeaning> profiles;
};

}  // namespace t2s::speedscope
