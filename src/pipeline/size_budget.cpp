#include "size_budget.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "size_search.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/reduce.hpp"

namespace t2s {
namespace {

// To two digits, so that a remark can name the figure exactly.
std::int64_t rounded_up(std::int64_t value) {
  std::int64_t step = 1;
  while (value / step >= 100) step *= 10;
  return (value + step - 1) / step * step;
}

// reduce(amount) keeps that amount of some kind of detail.
template <class Reduce>
std::optional<std::uint64_t> amount_that_fits(std::uint64_t least, std::uint64_t most, const SizeBudget& budget,
                                              Reduce reduce) {
  return largest_fitting_amount(least, most, budget.limit,
                                [&](std::uint64_t amount) { return budget.measure(reduce(amount)); });
}

template <class Reduce>
std::optional<Reduced> fullest(std::uint64_t least, std::uint64_t most, const SizeBudget& budget, Reduce reduce) {
  const std::optional<std::uint64_t> amount = amount_that_fits(least, most, budget, reduce);
  return amount ? std::optional(reduce(*amount)) : std::nullopt;
}

Reduced also_without(Reduced reduced, std::string_view loss) {
  reduced.remark.append(reduced.remark.empty() ? "" : ", ").append(loss);
  reduced.is_canonical = false;
  return reduced;
}

// Each of these steps either finds an output that fits, or leaves `start` with none of its kind of detail.

std::optional<Reduced> give_up_events(Reduced& start, const SizeBudget& budget) {
  const std::vector<Nanos> starts = starts_of_shown_events(start.source.events);
  if (!budget.has_events || starts.empty()) return std::nullopt;
  const auto with_events = [&](std::uint64_t count) {
    const std::string after = count == 0 ? "" : formatted(" from {} on", format_duration(starts[count]));
    Reduced reduced = also_without(start, formatted("no requests, collections or other events{}", after));
    drop_events_from(reduced.source.events, starts[count]);
    return reduced;
  };
  std::optional<Reduced> reduced = fullest(0, starts.size() - 1, budget, with_events);
  if (!reduced) start = with_events(0);
  return reduced;
}

std::optional<Reduced> give_up_lines(Reduced& start, const SizeBudget& budget) {
  if (!start.source.frames.has_lines()) return std::nullopt;
  const auto with_lines = [&](std::uint64_t functions) {
    Reduced reduced = also_without(start, describe_kept_lines(functions));
    keep_lines_of_heaviest(reduced.source, functions);
    return reduced;
  };
  std::optional<Reduced> reduced = fullest(0, start.source.frames.function_count() - 1, budget, with_lines);
  if (reduced) return reduced;
  start = with_lines(0);
  canonicalize(start.source);
  return std::nullopt;
}

// The amount of time order is the number of slices. It is counted in sixteenths, since from one slice to two would
// double the size.
class TimeSlicer {
 public:
  static constexpr std::uint64_t one_slice = 16;

  explicit TimeSlicer(const Reduced& start) : start_(start) {
    Nanos end = 0;
    for (const Track& track : start.source.tracks) {
      if (!track.timed) continue;
      origin_ = std::min(origin_, track.runs.front().start);
      end = std::max(end, track.runs.back().end());
    }
    sixteenth_of_span_ = std::max<Nanos>(0, end - origin_) / Nanos{one_slice} + 1;
  }

  // No recorder takes two samples of a thread in a microsecond.
  [[nodiscard]] std::uint64_t finest() const {
    return static_cast<std::uint64_t>(sixteenth_of_span_) / 1000 * one_slice * one_slice;
  }

  [[nodiscard]] Reduced sliced(std::uint64_t amount, bool keeps_times) const {
    const double slices = static_cast<double>(amount) / one_slice;
    const Nanos slice =
        rounded_up(static_cast<Nanos>(static_cast<double>(sixteenth_of_span_) * one_slice / slices) + 1);
    Reduced reduced = also_without(
        start_, formatted("{}time order kept only to {}", keeps_times ? "" : "no timeline, ", format_duration(slice)));
    coarsen_timeline(reduced.source, origin_, slice);
    reduced.is_canonical = true;
    if (!keeps_times) reduced.timelines = 0;
    return reduced;
  }

 private:
  const Reduced& start_;
  Nanos origin_ = INT64_MAX;
  Nanos sixteenth_of_span_ = 0;
};

// All samples stay in their order, and the heaviest threads keep their times too.
std::optional<Reduced> with_fewer_timelines(const Reduced& start, const SizeBudget& budget) {
  return fullest(0, start.source.tracks.size() - 1, budget, [&](std::uint64_t count) {
    Reduced reduced =
        also_without(start, count == 0 ? "no timeline, only the order of samples"
                                       : formatted("a timeline only for the first {}", format_count(count, "thread")));
    reduced.timelines = count;
    reduced.is_canonical = true;
    return reduced;
  });
}

std::optional<Reduced> give_up_time(Reduced& start, const SizeBudget& budget) {
  std::vector<Track>& tracks = start.source.tracks;
  if (std::none_of(tracks.begin(), tracks.end(), [](const Track& track) { return track.timed; })) return std::nullopt;
  const TimeSlicer slicer(start);
  const bool can_drop_times = budget.has_sample_lists && start.source.metrics.front().unit == Unit::nanoseconds;
  // With fewer than eight slices what is left is no timeline, and the room is better spent on the order of samples.
  const std::uint64_t fewest = (can_drop_times ? 8 : 1) * TimeSlicer::one_slice;
  std::optional<Reduced> reduced =
      fullest(fewest, slicer.finest(), budget, [&](std::uint64_t amount) { return slicer.sliced(amount, true); });
  if (!reduced && can_drop_times) reduced = with_fewer_timelines(start, budget);
  if (!reduced && can_drop_times) {
    reduced = fullest(TimeSlicer::one_slice + 1, slicer.finest(), budget,
                      [&](std::uint64_t amount) { return slicer.sliced(amount, false); });
  }
  if (reduced) return reduced;
  start = also_without(std::move(start), "no time order");
  for (Track& track : start.source.tracks) track.sum_per_stack();
  return budget.measure(start) <= budget.limit ? std::optional(start) : std::nullopt;
}

class Shortener {
 public:
  explicit Shortener(const Reduced& start)
      : start_(start),
        nodes_(MetricView(start.source).inclusive_weights()),
        leaves_(MetricView(start.source).leaf_weights()) {}

  // Stacks with a hundredth of the weight stay whole for as long as lighter functions can go instead.
  [[nodiscard]] std::optional<Reduced> fit(const SizeBudget& budget) const {
    const Weight heavy = MetricView(start_.source).total_weight() / 100 + 1;
    const std::size_t heavy_nodes = nodes_.count_at_least(heavy);
    const std::size_t heavy_leaves = leaves_.count_at_least(heavy);
    const std::size_t all_leaves = leaves_.count_at_least(1);
    auto reduced = fullest(heavy_nodes, std::max<std::size_t>(nodes_.count_at_least(1), 1) - 1, budget,
                           [&](std::uint64_t nodes) { return shortened(nodes, all_leaves); });
    if (reduced) return reduced;
    reduced =
        fullest(heavy_leaves, all_leaves, budget, [&](std::uint64_t leaves) { return shortened(heavy_nodes, leaves); });
    if (reduced) return reduced;
    // From here on callers and functions go together, whichever is the lighter.
    const std::vector<Weight> nodes = nodes_.heaviest(heavy_nodes);
    const std::vector<Weight> leaves = leaves_.heaviest(heavy_leaves);
    return fullest(0, heavy_nodes + heavy_leaves, budget, [&](std::uint64_t count) {
      std::size_t node = 0;
      std::size_t leaf = 0;
      while (node + leaf < count)
        ++(leaf == heavy_leaves || (node < heavy_nodes && nodes[node] >= leaves[leaf]) ? node : leaf);
      return shortened(node, leaf);
    });
  }

  [[nodiscard]] Reduced shortened(std::size_t node_count, std::size_t leaf_count) const {
    const Metric& metric = start_.source.metrics.front();
    const WeightRanking::Cut nodes = nodes_.cut_after(node_count);
    const WeightRanking::Cut leaves = leaves_.cut_after(leaf_count);
    const auto bound = [&](const WeightRanking::Cut& cut) { return metric.format(rounded_up(cut.weight + 1)); };
    Reduced reduced = also_without(
        start_, formatted("callers under {}{} shown as [small]", bound(nodes),
                          leaves.weight > 0 ? formatted(" and functions under {}", bound(leaves)) : std::string()));
    shorten_light_stacks(reduced.source, nodes_.kept_by(nodes), leaves_.kept_by(leaves));
    return reduced;
  }

 private:
  const Reduced& start_;
  WeightRanking nodes_;
  WeightRanking leaves_;
};

Reduced with_threads(const Reduced& start, std::size_t kept) {
  const std::size_t merged = start.source.tracks.size() - kept;
  Reduced reduced = also_without(start, formatted("the {} lightest threads shown as [small]", format_count(merged)));
  merge_light_threads(reduced.source, kept);
  return reduced;
}

// Keeps as many threads as whole stacks leave room for. If they leave none, the threads get half of the room.
std::optional<Reduced> give_up_threads(Reduced& start, const SizeBudget& budget) {
  const std::size_t count = start.source.tracks.size();
  if (count < 2) return std::nullopt;
  // What is left when every stack is folded away is the cost of the threads.
  const Reduced bare = Shortener(start).shortened(0, 0);
  const std::uint64_t size = budget.measure(bare);
  const std::uint64_t least = std::min({budget.measure(with_threads(bare, 0)), size, budget.limit});
  SizeBudget half = budget;
  half.limit = least + (budget.limit - least) / 2;
  if (size <= (budget.sums_threads ? half.limit : budget.limit)) return std::nullopt;

  if (auto reduced = fullest(0, count - 2, budget, [&](std::uint64_t kept) { return with_threads(start, kept); }))
    return reduced;
  const auto kept =
      amount_that_fits(0, count - 2, half, [&](std::uint64_t tried) { return with_threads(bare, tried); });
  start = with_threads(start, kept.value_or(0));
  return std::nullopt;
}

}  // namespace

std::string describe_kept_lines(std::uint64_t functions) {
  return functions == 0 ? "no source lines"
                        : formatted("source lines only in the heaviest {}", format_count(functions, "function"));
}

std::optional<Reduced> shorten_to_size(const Reduced& start, std::uint64_t limit, const MeasureSize& measure) {
  return Shortener(start).fit({limit, measure});
}

std::optional<Reduced> fit_to_size(StackSource source, const SizeBudget& budget) {
  canonicalize(source);
  Reduced start{std::move(source), {}};
  for (const auto step : {give_up_events, give_up_lines, give_up_time, give_up_threads}) {
    if (std::optional<Reduced> reduced = step(start, budget)) return reduced;
  }
  return Shortener(start).fit(budget);
}

}  // namespace t2s
