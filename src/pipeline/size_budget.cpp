#include "size_budget.hpp"

#include <algorithm>
#include <optional>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/reduce.hpp"

namespace t2s {
namespace {

// Steps of 1, 2, 3, 5, 7, 10, ... from the first that reaches `least` to the first that passes `most`.
std::vector<std::int64_t> round_steps(std::int64_t least, std::int64_t most) {
  std::vector<std::int64_t> steps;
  for (std::int64_t power = 1;; power *= 10) {
    for (const std::int64_t step : {power, 2 * power, 3 * power, 5 * power, 7 * power}) {
      if (step >= least || step > most) steps.push_back(step);
      if (step > most) return steps;
    }
  }
}

Weight lightest_run(const StackSource& source) {
  Weight lightest = MetricView(source).total_weight();
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) lightest = run.weight > 0 ? std::min(lightest, run.weight) : lightest;
  }
  return lightest;
}

class Search {
 public:
  Search(std::uint64_t limit, const MeasureSize& measure) : limit_(limit), measure_(measure) {}

  [[nodiscard]] bool fits(Reduced candidate) const { return size_of(std::move(candidate)) <= limit_; }
  [[nodiscard]] std::uint64_t size_of(Reduced candidate) const { return measure_(std::move(candidate)); }
  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] Search with_limit(std::uint64_t limit) const { return {limit, measure_}; }

  // The mildest step that fits. Size falls, near enough, as the steps grow; the one returned has been measured.
  template <class Reduce>
  [[nodiscard]] std::optional<std::int64_t> mildest_step(const std::vector<std::int64_t>& steps, Reduce reduce) const {
    if (!fits(reduce(steps.back()))) return std::nullopt;
    std::size_t low = 0;
    std::size_t high = steps.size() - 1;
    while (low < high) {
      const std::size_t middle = (low + high) / 2;
      if (fits(reduce(steps[middle]))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return steps[high];
  }

  template <class Reduce>
  [[nodiscard]] std::optional<Reduced> mildest(const std::vector<std::int64_t>& steps, Reduce reduce) const {
    const std::optional<std::int64_t> step = mildest_step(steps, reduce);
    return step ? std::optional(reduce(*step)) : std::nullopt;
  }

 private:
  std::uint64_t limit_;
  const MeasureSize& measure_;
};

Reduced also_without(Reduced reduced, std::string_view loss) {
  reduced.remark.append(reduced.remark.empty() ? "" : ", ").append(loss);
  return reduced;
}

std::optional<Reduced> coarsened(const Reduced& start, const Search& search) {
  Nanos end = 0;
  for (const Track& track : start.source.tracks) end = track.timed ? std::max(end, track.runs.back().end()) : end;
  // With fewer slices than this, what is left is no timeline.
  constexpr Nanos fewest_slices = 8;
  return search.mildest(round_steps(1'000'000, end / fewest_slices), [&](Nanos slice) {
    Reduced reduced = also_without(start, formatted("time order kept only to {}", format_duration(slice)));
    coarsen_timeline(reduced.source, slice);
    return reduced;
  });
}

Reduced shortened(const Reduced& start, Weight least_stack, Weight least_leaf) {
  const Metric& metric = start.source.metrics.front();
  const std::string leaves = least_leaf > 0 ? " and functions under " + metric.format(least_leaf) : "";
  Reduced reduced =
      also_without(start, formatted("callers under {}{} shown as [small]", metric.format(least_stack), leaves));
  shorten_light_stacks(reduced.source, least_stack, least_leaf);
  return reduced;
}

std::optional<Reduced> with_light_stacks_shortened(const Reduced& start, const Search& search) {
  // Stacks with about a hundredth of the weight stay whole for as long as lighter functions can go instead.
  const Weight total = MetricView(start.source).total_weight();
  const std::vector<Weight> light = round_steps(lightest_run(start.source) + 1, total / 150);
  if (auto reduced = search.mildest(light, [&](Weight least) { return shortened(start, least, 0); })) return reduced;
  return search.mildest(round_steps(light.front(), total),
                        [&](Weight least) { return shortened(start, std::max(least, light.back()), least); });
}

// What is left when every stack is folded away is the cost of the threads.
Reduced without_stacks(const Reduced& start) {
  const Weight above_all = round_steps(1, MetricView(start.source).total_weight()).back();
  return shortened(start, above_all, above_all);
}

Reduced with_threads(const Reduced& start, std::int64_t kept) {
  const std::size_t merged = start.source.tracks.size() - static_cast<std::size_t>(kept);
  Reduced reduced = also_without(start, formatted("the {} lightest threads shown as [small]", format_count(merged)));
  merge_light_threads(reduced.source, static_cast<std::size_t>(kept));
  return reduced;
}

// Keeps as many threads as whole stacks leave room for. If they leave none, the threads get half of the room.
Reduced with_light_threads_merged(const Reduced& start, const Search& search) {
  const auto count = static_cast<std::int64_t>(start.source.tracks.size());
  std::vector<std::int64_t> kept = round_steps(1, count);
  std::erase_if(kept, [count](std::int64_t threads) { return threads > count - 2; });
  std::reverse(kept.begin(), kept.end());
  kept.push_back(0);
  if (auto reduced = search.mildest(kept, [&](std::int64_t threads) { return with_threads(start, threads); }))
    return std::move(*reduced);

  const Reduced bare = without_stacks(start);
  const std::uint64_t least = std::min(search.size_of(with_threads(bare, 0)), search.limit());
  const auto threads =
      search.with_limit(least + (search.limit() - least) / 2).mildest_step(kept, [&](std::int64_t tried) {
        return with_threads(bare, tried);
      });
  return with_threads(start, threads.value_or(0));
}

bool threads_crowd_out_stacks(const Reduced& start, const Search& search, bool sums_threads) {
  if (start.source.tracks.size() < 2) return false;
  const Reduced bare = without_stacks(start);
  const std::uint64_t size = search.size_of(bare);
  if (size > search.limit()) return true;
  const std::uint64_t least = std::min(search.size_of(with_threads(bare, 0)), size);
  return sums_threads && size - least > (search.limit() - least) / 2;
}

}  // namespace

std::optional<Reduced> shorten_to_size(const Reduced& start, std::uint64_t limit, const MeasureSize& measure) {
  return with_light_stacks_shortened(start, Search(limit, measure));
}

std::optional<Reduced> fit_to_size(StackSource source, std::uint64_t limit, bool sums_threads,
                                   const MeasureSize& measure) {
  const Search search(limit, measure);
  Reduced reduced{std::move(source), {}};
  if (search.fits(reduced)) return reduced;

  if (reduced.source.frames.has_lines()) {
    reduced = also_without(std::move(reduced), "no source lines");
    aggregate(reduced.source, Granularity::function);
    canonicalize(reduced.source);
    if (search.fits(reduced)) return reduced;
  }
  const auto is_timed = [](const Track& track) { return track.timed; };
  if (std::any_of(reduced.source.tracks.begin(), reduced.source.tracks.end(), is_timed)) {
    if (auto coarse = coarsened(reduced, search)) return coarse;
    reduced = also_without(std::move(reduced), "no time order");
    for (Track& track : reduced.source.tracks) track.sum_per_stack();
    if (search.fits(reduced)) return reduced;
  }
  if (threads_crowd_out_stacks(reduced, search, sums_threads)) {
    reduced = with_light_threads_merged(reduced, search);
    if (search.fits(reduced)) return reduced;
  }
  return with_light_stacks_shortened(reduced, search);
}

}  // namespace t2s
