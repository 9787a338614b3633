// Decides, once for each frame, which group it joins. The rules are PerfView's.
#pragma once

#include "trace2speedscope/transforms/reshape.hpp"

namespace t2s {

enum class Preset : std::uint8_t { modules, my_code };

struct Grouping {
  std::vector<GroupRule> rules;
  std::vector<Preset> presets;  // for the frames that no rule takes
  std::vector<Pattern> folds;   // tested against a frame's own name and its group's
  bool entry_signatures = false;
};

struct GroupPlan {
  std::vector<FrameFate> fates;
  std::vector<bool> rule_matched;
  std::vector<bool> fold_matched;
};

// Adds the groups' frames to the table.
GroupPlan plan_groups(FrameTable& frames, const FrameNames& names, const Grouping& grouping);

}  // namespace t2s
