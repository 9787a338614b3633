#include "trace2speedscope/transforms/grouping.hpp"

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

struct Membership {
  std::string group;  // empty: none
  bool entry = false;
  bool folded = false;
};

std::optional<std::string> expand_first_match(const GroupRule& rule, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (auto group = rule.pattern.expand(name, rule.name)) return group;
  }
  return std::nullopt;
}

std::optional<Membership> by_rules(const std::vector<std::string>& names, const std::vector<GroupRule>& rules,
                                   std::vector<bool>& matched) {
  std::optional<Membership> found;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const GroupRule& rule = rules[index];
    // After a plain rule, its group's name is offered to the rules that remain.
    std::optional<std::string> group =
        found ? rule.pattern.expand(found->group, rule.name) : expand_first_match(rule, names);
    if (!group) continue;
    matched[index] = true;
    if (group->empty()) return found.value_or(Membership{});
    found = Membership{std::move(*group), rule.entry};
    if (rule.entry) break;
  }
  return found;
}

Membership by_presets(const Frame& frame, Origin origin, const std::vector<Preset>& presets) {
  for (const Preset preset : presets) {
    // The group shows only in a stack that has no frame of the application at all.
    const bool is_owner = frame.marker == Marker::process || frame.marker == Marker::thread;
    if (preset == Preset::my_functions && origin != Origin::application && !is_owner) return {"OTHER", false, true};
    if (frame.kind == FrameKind::marker) continue;
    if (preset == Preset::modules && !frame.module.empty()) return {formatted("module {}", frame.module), false};
    if (preset == Preset::my_code && origin != Origin::application) return {"OTHER", true};
  }
  return {};
}

}  // namespace

void set_own_code(FrameTable& frames, const FrameFlags& own) {
  for (std::size_t index = 0; index < own.size(); ++index) {
    const auto id = id_at<FrameId>(index);
    const Frame frame = frames[id];
    if (frame.kind == FrameKind::marker || frame.kind == FrameKind::group) continue;
    if (own[index]) {
      frames.set_origin(frames.function_of(id), Origin::application);
    } else if (origin_of(frame) == Origin::application) {
      frames.set_origin(frames.function_of(id), Origin::package);
    }
  }
}

GroupPlan plan_groups(FrameTable& frames, const FrameNames& names, const Grouping& grouping) {
  GroupPlan plan{std::vector<FrameFate>(frames.size()), std::vector<bool>(grouping.rules.size()),
                 std::vector<bool>(grouping.folds.size())};
  TextTable groups;
  for (std::size_t id = 0; id < plan.fates.size(); ++id) {
    const std::vector<std::string>& own_names = names[id_at<FrameId>(id)];
    if (own_names.empty()) continue;
    Frame frame = names.shown(id_at<FrameId>(id));
    const Membership by_preset = grouping.presets.empty()
                                     ? Membership{}
                                     : by_presets(frame, origin_of(frames[id_at<FrameId>(id)]), grouping.presets);
    plan.preset_matched = plan.preset_matched || !by_preset.group.empty();
    const Membership member = by_rules(own_names, grouping.rules, plan.rule_matched).value_or(by_preset);
    FrameFate& fate = plan.fates[id];
    fate.folded = member.folded;
    for (std::size_t index = 0; index < grouping.folds.size(); ++index) {
      const Pattern& fold = grouping.folds[index];
      if (!matches_any(fold, own_names) && (member.group.empty() || !fold.matches(member.group))) continue;
      plan.fold_matched[index] = true;
      fate.folded = true;
    }
    if (member.group.empty()) continue;
    if (!grouping.entry_signatures) frame.signature = {};
    const std::string label = member.entry ? formatted("{} <<{}>>", member.group, frame.full_name()) : member.group;
    fate.group = groups.intern(member.group) + 1;
    fate.replacement = frames.intern({label, {}, {}, FrameKind::group});
  }
  return plan;
}

void group_and_fold(StackSource& source, const std::vector<FrameFate>& fates) {
  // By old stack id: the group of its innermost frame that stays, or a sign that none has stayed so far.
  constexpr std::uint32_t all_folded = UINT32_MAX;
  std::vector<std::uint32_t> inner_groups(source.stacks.size(), all_folded);
  rewrite_stacks(source, [&](StackTable& stacks, StackId parent, StackId old) {
    const StackNode& node = source.stacks[old];
    const FrameFate& fate = fates[index_of(node.frame)];
    const FrameId frame = fate.replacement == FrameId::invalid ? node.frame : fate.replacement;
    const std::uint32_t caller_group = inner_groups[index_of(node.parent)];
    inner_groups[index_of(old)] = fate.folded ? caller_group : fate.group;
    if (fate.folded) return parent == StackId::root ? stacks.child(parent, frame) : parent;
    if (fate.group != 0 && fate.group == caller_group) return parent;
    return stacks.child(caller_group == all_folded ? StackId::root : parent, frame);
  });
}

}  // namespace t2s
