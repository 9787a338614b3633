#include "pattern_stages.hpp"

#include <algorithm>

#include "summary.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

void warn_unmatched(std::string_view option, const Pattern& pattern, const FrameNames& names,
                    Diagnostics& diagnostics) {
  diagnostics.warn(formatted("{} matches no frame{}", option_text(option, pattern.text()), names.advice_on(pattern)));
}

FrameFlags frames_matching(std::string_view option, const Pattern& pattern, const FrameNames& names,
                           Diagnostics& diagnostics) {
  FrameFlags matches = names.matching(pattern);
  if (std::find(matches.begin(), matches.end(), true) == matches.end())
    warn_unmatched(option, pattern, names, diagnostics);
  return matches;
}

struct Matches {
  FrameFlags frames;
  std::string options;  // as they were typed
};

Matches frames_matching_any(std::string_view option, const std::vector<Pattern>& patterns, const FrameNames& names,
                            Diagnostics& diagnostics) {
  Matches any;
  for (const Pattern& pattern : patterns) {
    const FrameFlags matches = frames_matching(option, pattern, names, diagnostics);
    any.frames.resize(matches.size());
    for (std::size_t id = 0; id < matches.size(); ++id) any.frames[id] = any.frames[id] || matches[id];
    any.options.append(any.options.empty() ? "" : " ").append(option_text(option, pattern.text()));
  }
  return any;
}

// Returns the weight that was dropped.
template <class Drop>
Weight drop_and_record(StackSource& source, std::string option, Drop drop) {
  const Weight before = MetricView(source).total_weight();
  drop();
  const Weight after = MetricView(source).total_weight();
  source.about.options.push_back({std::move(option), describe_dropped(source.metrics.front(), before, after)});
  return before - after;
}

}  // namespace

std::string drop_waits(StackSource& source, const StackFlags& waits, Diagnostics& diagnostics) {
  const Weight total = MetricView(source).total_weight();
  const Weight dropped = drop_and_record(source, "--no-waits", [&] { drop_samples(source, waits); });
  if (dropped == 0) diagnostics.warn("--no-waits found no sample that ends in a well-known wait");
  return formatted("--no-waits dropped {} ({}).", source.metrics.front().format(dropped), format_share(dropped, total));
}

bool has_filters(const Reshaping& wanted) {
  return !wanted.include.empty() || !wanted.exclude.empty() || !wanted.exclude_leaf.empty() || !wanted.focus.empty();
}

void apply_own_code(StackSource& source, const FrameNames& names, const std::vector<Pattern>& patterns,
                    Diagnostics& diagnostics) {
  if (patterns.empty()) return;
  const Matches own = frames_matching_any("--my-code", patterns, names, diagnostics);
  set_own_code(source.frames, own.frames);
  source.about.options.push_back({own.options});
}

void apply_filters(StackSource& source, const ViewStacks& stacks, const FrameNames& names, const Reshaping& wanted,
                   Diagnostics& diagnostics) {
  const auto filter = [&](std::string_view option, const std::vector<Pattern>& patterns, auto dropped_stacks) {
    for (const Pattern& pattern : patterns) {
      const StackFlags dropped = dropped_stacks(frames_matching(option, pattern, names, diagnostics));
      drop_and_record(source, option_text(option, pattern.text()), [&] { drop_samples(source, dropped); });
    }
  };
  filter("--include", wanted.include, [&](const FrameFlags& frames) {
    StackFlags misses = stacks.passing_through(frames);
    misses.flip();
    return misses;
  });
  filter("--exclude", wanted.exclude, [&](const FrameFlags& frames) { return stacks.passing_through(frames); });
  filter("--exclude-leaf", wanted.exclude_leaf, [&](const FrameFlags& frames) { return stacks.ending_in(frames); });
}

void apply_focus(StackSource& source, const FrameNames& names, const std::vector<Pattern>& patterns,
                 Diagnostics& diagnostics) {
  if (patterns.empty()) return;
  const Matches roots = frames_matching_any("--focus", patterns, names, diagnostics);
  drop_and_record(source, roots.options, [&] { focus_on(source, roots.frames); });
}

bool has_groups(const Grouping& grouping) {
  return !grouping.rules.empty() || !grouping.presets.empty() || !grouping.folds.empty();
}

void apply_groups(StackSource& source, const FrameNames& names, const Grouping& grouping, Diagnostics& diagnostics) {
  const GroupPlan plan = plan_groups(source.frames, names, grouping);
  std::vector<AppliedOption>& applied = source.about.options;
  for (std::size_t index = 0; index < grouping.rules.size(); ++index) {
    const GroupRule& rule = grouping.rules[index];
    if (!plan.rule_matched[index]) warn_unmatched("--group", rule.pattern, names, diagnostics);
    applied.push_back({option_text("--group", rule.pattern.text() + (rule.entry ? "=>" : "->") + rule.name)});
  }
  for (const Preset preset : grouping.presets) applied.push_back({formatted("--preset {}", preset_name(preset))});
  for (std::size_t index = 0; index < grouping.folds.size(); ++index) {
    if (!plan.fold_matched[index]) warn_unmatched("--fold", grouping.folds[index], names, diagnostics);
    applied.push_back({option_text("--fold", grouping.folds[index].text())});
  }
  if (!grouping.presets.empty() && !plan.preset_matched) diagnostics.warn("--preset matches no frame");
  group_and_fold(source, plan.fates);
}

}  // namespace t2s
