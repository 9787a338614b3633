#include "shaping.hpp"

#include <algorithm>
#include <cmath>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

constexpr std::size_t most_listed = 4;

std::string describe_reading(const Profile& profile) {
  const StackSource& source = profile.source;
  std::string text = formatted("Read {} ({}): {}, {}, {}.", profile.name, profile.format,
                               format_count(source.total_samples(), source.counts_samples ? "sample" : "stack"),
                               format_count(source.tracks.size(), "thread"),
                               source.metrics.front().format_with_name(source.total_weight()));
  std::vector<std::string> others;
  for (const MetricAmount& entry : profile.metrics) {
    if (entry.metric.name != source.metrics.front().name) others.push_back(entry.metric.name);
  }
  if (!others.empty()) text += formatted(" Also there, for --metric: {}.", list_some(others, 8));
  return text;
}

class Shaper {
 public:
  Shaper(Profile& profile, Job& job)
      : profile_(profile), source_(profile.source), wanted_(job.options.reshaping), diagnostics_(job.diagnostics) {}

  void run() {
    diagnostics_.note(describe_reading(profile_));
    describe_length();
    describe_processes();
    describe_names();
    if (wanted_.repair_stacks) {
      remark(
          formatted("Repaired the roots of {}.", format_count(repair_truncated_stacks(source_), "truncated sample")));
    }
    if (wanted_.count_samples && source_.counts_samples) count_samples(source_);
    if (wanted_.count_samples && !source_.counts_samples) {
      diagnostics_.warn("--count-samples has no effect: this format keeps weights, not samples");
    }
    apply_patterns();
    name_frames();
    if (wanted_.collapse_recursion) collapse_recursion(source_);
    if (wanted_.invert) invert_stacks(source_);
    if (wanted_.min_percent > 0) {
      const double least = std::ceil(static_cast<double>(source_.total_weight()) * wanted_.min_percent / 100);
      fold_light_subtrees(source_, static_cast<Weight>(least));
    }
    if (!remarks_.empty()) diagnostics_.note(join(remarks_, " "));
  }

 private:
  void remark(std::string text) { remarks_.push_back(std::move(text)); }

  void describe_length() {
    const Nanos length = profile_.duration;
    if (source_.metrics.front().unit == Unit::nanoseconds && length > 0 &&
        source_.total_weight() > length + length / 20)
      remark(formatted("That is the sum over threads; the samples span {}.", format_duration(length)));
  }

  void describe_processes() {
    const std::vector<ProcessAmount> processes = process_amounts(source_, MetricId{});
    if (processes.size() < 2) return;
    const Weight total = source_.total_weight();
    std::vector<std::string> shares;
    for (const ProcessAmount& entry : processes) {
      if (!entry.process.label().empty())
        shares.push_back(entry.process.label() + " " + format_share(entry.amount.weight, total));
    }
    if (shares.size() > 1) remark(formatted("Busiest, for --process: {}.", list_some(shares, most_listed)));
  }

  void describe_names() {
    const Unnamed unnamed = unnamed_weight(source_);
    const Weight total = source_.total_weight();
    if (unnamed.weight <= total / (unnamed.modules.empty() ? 100 : 1000)) return;
    const std::string lacking =
        unnamed.modules.empty() ? "" : "; no symbols for " + list_some(unnamed.modules, most_listed);
    remark(formatted("{} of the self weight has names{}{}.", format_share(total - unnamed.weight, total), lacking,
                     !lacking.empty() && profile_.format == "etl" ? " (see --symbols)" : ""));
  }

  const FrameNames& names() {
    if (!names_) names_.emplace(source_.frames, used_frames(source_, used_stacks(source_)));
    return *names_;
  }

  void warn_unmatched(std::string_view option, const Pattern& pattern) {
    diagnostics_.warn(formatted("{} '{}' matches no frame{}", option, pattern.text(), names().advice_on(pattern)));
  }

  // The frames that any of the patterns matches; no flags at all if there are no patterns.
  FrameFlags match(std::string_view option, const std::vector<Pattern>& patterns) {
    FrameFlags any(patterns.empty() ? 0 : source_.frames.size());
    for (const Pattern& pattern : patterns) {
      const FrameFlags own = names().matching(pattern);
      if (std::find(own.begin(), own.end(), true) == own.end()) warn_unmatched(option, pattern);
      for (std::size_t id = 0; id < own.size(); ++id) any[id] = any[id] || own[id];
    }
    return any;
  }

  void consider_waits(SampleFilter& filter) {
    if (!wanted_.no_waits && source_.metrics.front().name != wall_time().name) return;
    std::vector<bool> waits = waiting_stacks(source_);
    Weight waiting = 0;
    for (const Track& track : source_.tracks) {
      for (const Run& run : track.runs) waiting += waits[index_of(run.stack)] ? run.weight : 0;
    }
    const Weight total = source_.total_weight();
    if (!wanted_.no_waits) {
      if (waiting > total / 2)
        remark(formatted("{} is in well-known waits; --no-waits drops them.", format_share(waiting, total)));
      return;
    }
    if (waiting == 0) diagnostics_.warn("--no-waits found no sample that ends in a well-known wait");
    remark(formatted("--no-waits dropped {} ({}).", source_.metrics.front().format(waiting),
                     format_share(waiting, total)));
    filter.excluded_stacks = std::move(waits);
  }

  void apply_patterns() {
    SampleFilter filter;
    for (const Pattern& pattern : wanted_.include) filter.required.push_back(match("--include", {pattern}));
    filter.excluded = match("--exclude", wanted_.exclude);
    filter.excluded_leaves = match("--exclude-leaf", wanted_.exclude_leaf);
    consider_waits(filter);
    const FrameFlags roots = match("--focus", wanted_.focus);
    const bool filters = !filter.required.empty() || !filter.excluded.empty() || !filter.excluded_leaves.empty();
    const bool drops = filters || wanted_.no_waits || !roots.empty();
    const std::vector<Weight> weights_before = drops ? source_.leaf_weights() : std::vector<Weight>();
    if (filters || wanted_.no_waits) filter_samples(source_, filter);
    if (!roots.empty()) focus_on(source_, roots);
    if (source_.total_weight() == 0) fail_nothing_left(weights_before);
    if (filters || !roots.empty()) {
      remark(formatted("The filters left {}.", source_.metrics.front().format_with_name(source_.total_weight())));
    }
    apply_groups();
  }

  [[noreturn]] void fail_nothing_left(const std::vector<Weight>& weights) const {
    std::vector<std::pair<Weight, std::string>> leaves;
    for (std::size_t id = 0; id < weights.size(); ++id) {
      if (weights[id] > 0) leaves.emplace_back(-weights[id], source_.frames[id_at<FrameId>(id)].full_name());
    }
    if (leaves.empty()) throw Error::in_file(profile_.name, "all its samples weigh nothing");
    std::sort(leaves.begin(), leaves.end());
    std::vector<std::string> names;
    names.reserve(leaves.size());
    for (auto& leaf : leaves) names.push_back(std::move(leaf.second));
    throw Error::in_file(profile_.name,
                         "the filters leave no samples. The heaviest functions are " + list_some(names, 5));
  }

  void apply_groups() {
    const Grouping& grouping = wanted_.grouping;
    if (grouping.rules.empty() && grouping.presets.empty() && grouping.folds.empty()) return;
    const GroupPlan plan = plan_groups(source_.frames, names(), grouping);
    for (std::size_t place = 0; place < grouping.rules.size(); ++place) {
      if (!plan.rule_matched[place]) warn_unmatched("--group", grouping.rules[place].pattern);
    }
    for (std::size_t place = 0; place < grouping.folds.size(); ++place) {
      if (!plan.fold_matched[place]) warn_unmatched("--fold", grouping.folds[place]);
    }
    const auto is_grouped = [](const FrameFate& fate) { return fate.group != 0; };
    if (!grouping.presets.empty() && std::none_of(plan.fates.begin(), plan.fates.end(), is_grouped))
      diagnostics_.warn("--preset matches no frame");
    group_and_fold(source_, plan.fates);
  }

  void name_frames() {
    rename_frames(source_, [this](Frame frame, std::string& buffer) {
      if (wanted_.names == NameStyle::full_names) frame.name = buffer = frame.full_name();
      return frame;
    });
  }

  Profile& profile_;
  StackSource& source_;
  const Reshaping& wanted_;
  Diagnostics& diagnostics_;
  std::optional<FrameNames> names_;
  std::vector<std::string> remarks_;
};

}  // namespace

void reshape(Profile& profile, Job& job) { Shaper(profile, job).run(); }

}  // namespace t2s
