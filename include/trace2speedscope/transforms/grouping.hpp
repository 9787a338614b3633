// Decides, once for each frame, which group it joins. The rules are PerfView's.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/transforms/frame_names.hpp"

namespace t2s {

enum class Preset : std::uint8_t { modules, my_code, my_functions };
// As on the command line, in the order of Preset.
constexpr std::array<std::string_view, 3> preset_names{"modules", "my-code", "my-functions"};
constexpr std::string_view preset_name(Preset preset) { return preset_names[static_cast<std::size_t>(preset)]; }

struct Grouping {
  std::vector<GroupRule> rules;
  std::vector<Preset> presets;  // for the frames that no rule takes
  std::vector<Pattern> folds;   // tested against a frame's own name and its group's
  bool entry_signatures = false;
};

// What becomes of a frame. Neighbours in one group merge into the outermost.
struct FrameFate {
  bool folded = false;
  FrameId replacement = FrameId::invalid;  // invalid: it stays as it is
  std::uint32_t group = 0;                 // 0: none
};

struct GroupPlan {
  std::vector<FrameFate> fates;
  std::vector<bool> rule_matched;
  std::vector<bool> fold_matched;
  bool preset_matched = false;
};

// Makes the functions that match the application's own, and no others.
void set_own_code(FrameTable& frames, const FrameFlags& own);

// Adds the groups' frames to the table.
GroupPlan plan_groups(FrameTable& frames, const FrameNames& names, const Grouping& grouping);

// Conserves the weight of every thread: a stack that would lose all its frames keeps the outermost.
void group_and_fold(StackSource& source, const std::vector<FrameFate>& fates);

}  // namespace t2s
