#include "shaping.hpp"

#include <cmath>

#include "pattern_stages.hpp"
#include "summary.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/transforms/known_waits.hpp"
#include "trace2speedscope/transforms/repair.hpp"
#include "trace2speedscope/transforms/reshape.hpp"

namespace t2s {
namespace {

using Remarks = std::vector<std::string>;

void repair_and_count(StackSource& source, const Reshaping& wanted, Remarks& remarks, Diagnostics& diagnostics) {
  if (wanted.repair_stacks) {
    remarks.push_back(
        formatted("Repaired the roots of {}.", format_count(repair_truncated_stacks(source), "truncated sample")));
    source.about.options.push_back({"--repair-stacks"});
  }
  if (!wanted.count_samples) return;
  if (source.sample_counts == SampleCounts::exact) {
    count_samples(source);
    source.about.options.push_back({"--count-samples"});
  } else {
    diagnostics.warn("--count-samples has no effect: this format keeps weights, not samples");
  }
}

void remark_on_waits(const MetricView& profile, const StackFlags& waits, Remarks& remarks) {
  Weight waiting = 0;
  for (const Track& track : profile.tracks) {
    for (const Run& run : track.runs) waiting += waits[index_of(run.stack)] ? run.weight : 0;
  }
  const Weight total = profile.total_weight();
  if (waiting > total / 2)
    remarks.push_back(formatted("{} is in well-known waits; --no-waits drops them.", format_share(waiting, total)));
}

void filter_and_group(Profile& profile, const Reshaping& wanted, Remarks& remarks, Diagnostics& diagnostics) {
  StackSource& source = profile.source;
  const bool has_patterns = has_filters(wanted) || has_groups(wanted.grouping);
  // A pattern matches if it matched before any sample was dropped.
  const FrameNames names = has_patterns ? FrameNames(source.frames, used_frames(source)) : FrameNames();
  const bool drops = wanted.no_waits || has_filters(wanted);
  const std::vector<Weight> leaves_before = drops ? MetricView(source).leaf_weights() : std::vector<Weight>();

  if (wanted.no_waits) {
    remarks.push_back(drop_waits(source, waiting_stacks(source), diagnostics));
  } else if (source.metrics.front().role == MetricRole::wall) {
    remark_on_waits(MetricView(source), waiting_stacks(source), remarks);
  }
  apply_filters(source, names, wanted, diagnostics);
  validate_after("filtering", source);
  const Weight left = MetricView(source).total_weight();
  if (left == 0) throw Error::in_file(profile.name, why_nothing_is_left(source.frames, leaves_before));
  if (has_filters(wanted))
    remarks.push_back(formatted("The filters left {}.", source.metrics.front().format_with_name(left)));

  if (has_groups(wanted.grouping)) apply_groups(source, names, wanted.grouping, diagnostics);
  validate_after("grouping", source);
}

void change_shape(StackSource& source, const Reshaping& wanted) {
  std::vector<AppliedOption>& applied = source.about.options;
  if (wanted.collapse_recursion) {
    collapse_recursion(source);
    applied.push_back({"--collapse-recursion"});
  }
  if (wanted.invert) {
    invert_stacks(source);
    applied.push_back({"--invert"});
  }
  if (wanted.min_percent > 0) {
    const double least = std::ceil(static_cast<double>(MetricView(source).total_weight()) * wanted.min_percent / 100);
    fold_light_subtrees(source, static_cast<Weight>(least));
    applied.push_back({formatted("--min-percent {}", wanted.min_percent)});
  }
}

}  // namespace

void reshape(Profile& profile, const Reshaping& wanted, Diagnostics& diagnostics) {
  StackSource& source = profile.source;
  diagnostics.note(describe_reading(profile));
  Remarks remarks = remarks_on_content(profile);

  repair_and_count(source, wanted, remarks, diagnostics);
  validate_after("repairing and counting", source);
  filter_and_group(profile, wanted, remarks, diagnostics);
  project(source, wanted.names);
  validate_after("projecting", source);
  change_shape(source, wanted);
  validate_after("reshaping", source);

  if (!remarks.empty()) diagnostics.note(join(remarks, " "));
}

}  // namespace t2s
