#include "shaping.hpp"

#include <cmath>
#include <optional>

#include "pattern_stages.hpp"
#include "summary.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/transforms/repair.hpp"
#include "trace2speedscope/transforms/reshape.hpp"
#include "trace2speedscope/transforms/waiting_threads.hpp"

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

Weight weight_of(const MetricView& profile, const StackFlags& stacks) {
  Weight weight = 0;
  for (const Track& track : profile.tracks) {
    for (const Run& run : track.runs) weight += stacks[index_of(run.stack)] ? run.weight : 0;
  }
  return weight;
}

void consider_waits(StackSource& source, const ViewStacks& stacks, bool no_waits, Remarks& remarks,
                    Diagnostics& diagnostics) {
  if (!no_waits && source.metrics.front().role != MetricRole::wall) return;
  const Weight total = MetricView(source).total_weight();
  const Weight preempted = weight_of(MetricView(source), stacks.preempted());
  if (no_waits) {
    remarks.push_back(drop_waits(source, stacks.waiting(), diagnostics));
  } else if (const Weight waiting = weight_of(MetricView(source), stacks.waiting()) - preempted; waiting > total / 2) {
    remarks.push_back(formatted("{} is in well-known waits; --no-waits drops them, and `report` says which matter.",
                                format_share(waiting, total)));
  }
  if (preempted > total / 20) {
    remarks.push_back(formatted("For {} of the time, threads were ready to run but had no CPU{}.",
                                format_share(preempted, total), no_waits ? ", and that was dropped too" : ""));
  }
}

// `names` is there if any option has patterns.
void filter_and_group(Profile& profile, ViewStacks& stacks, const std::optional<FrameNames>& names,
                      const Reshaping& wanted, Remarks& remarks, Diagnostics& diagnostics) {
  StackSource& source = profile.source;
  const bool drops = wanted.no_waits || has_filters(wanted);
  const std::vector<Weight> leaves_before = drops ? MetricView(source).leaf_weights() : std::vector<Weight>();
  consider_waits(source, stacks, wanted.no_waits, remarks, diagnostics);
  if (wanted.waits_apart) set_waits_apart(source, stacks.waiting());
  if (names) apply_filters(source, stacks, *names, wanted, diagnostics);
  stacks.apply();
  validate_after("filtering", source);
  if (names) apply_focus(source, *names, wanted.focus, diagnostics);
  const Weight left = MetricView(source).total_weight();
  if (left == 0) throw Error::in_file(profile.name, why_nothing_is_left(source.frames, leaves_before));
  if (has_filters(wanted))
    remarks.push_back(formatted("The filters left {}.", source.metrics.front().format_with_name(left)));

  if (names) apply_own_code(source, *names, wanted.my_code, diagnostics);
  if (names && has_groups(wanted.grouping)) apply_groups(source, *names, wanted.grouping, diagnostics);
  validate_after("grouping", source);
}

FunctionSet functions_matching(const StackSource& source, const FrameNames& names, const std::vector<Pattern>& patterns,
                               NameStyle style, const ReadableFunctions* readable) {
  FunctionSet functions;
  std::string buffer;
  for (const Pattern& pattern : patterns) {
    const FrameFlags matches = names.matching(pattern);
    for (std::size_t id = 0; id < matches.size(); ++id) {
      if (!matches[id]) continue;
      const Frame frame = projected_frame(source, id_at<FrameId>(id), style, readable, buffer);
      functions.emplace(frame.name, frame.module);
    }
  }
  return functions;
}

void change_shape(StackSource& source, const Reshaping& wanted) {
  std::vector<AppliedOption>& applied = source.about.options;
  if (wanted.merges_lines) aggregate(source, Granularity::function);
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

FunctionSet reshape(Profile& profile, const Reshaping& wanted, UsualView usual_view, Diagnostics& diagnostics,
                    const std::vector<Pattern>& watched) {
  StackSource& source = profile.source;
  diagnostics.note(describe_reading(profile));
  Remarks remarks = remarks_on_content(profile);
  if (wanted.view == View::raw && source.view == View::readable)
    diagnostics.warn(formatted("{} was written in the readable view, and has no raw one", profile.name));

  repair_and_count(source, wanted, remarks, diagnostics);
  validate_after("repairing and counting", source);
  View view = wanted.view.value_or(usual_view == UsualView::readable ? View::readable : View::raw);
  if (source.metrics.front().role == MetricRole::latency) {
    if (wanted.view == View::raw && source.view == View::raw) diagnostics.warn("latency has only the readable view");
    view = View::readable;
  }
  const bool advises =
      usual_view == UsualView::raw_with_advice && !wanted.view && view == View::raw && gains_from_readable_view(source);
  ViewStacks stacks(source, view, wanted.focus);
  profile.remark_on_async_work = remark_on_async_work(source, stacks.resumed()).value_or("");
  if (!profile.remark_on_async_work.empty()) remarks.push_back(profile.remark_on_async_work);
  // A pattern matches if it matched before any sample was dropped.
  std::optional<FrameNames> names;
  if (has_filters(wanted) || has_groups(wanted.grouping) || !wanted.my_code.empty() || !watched.empty())
    names.emplace(stacks.names());
  filter_and_group(profile, stacks, names, wanted, remarks, diagnostics);
  FunctionSet matches;
  if (names) matches = functions_matching(source, *names, watched, wanted.names, stacks.readable_functions());
  project(source, wanted.names, wanted.raw_names ? nullptr : stacks.readable_functions());
  validate_after("projecting", source);
  change_shape(source, wanted);
  validate_after("reshaping", source);

  if (!remarks.empty()) diagnostics.note(join(remarks, " "));
  if (advises)
    diagnostics.note(
        "Many frames are plumbing or have a compiler's names; --view readable shows the program as written.");
  return matches;
}

void forget_cpu_times_of_a_part(StackSource& source, const Options& options) {
  if (!options.selection.has_window() && !has_filters(options.reshaping)) return;
  for (Thread& thread : source.threads) thread.cpu_time.reset();
}

}  // namespace t2s
