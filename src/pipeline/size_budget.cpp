#include "size_budget.hpp"

#include <algorithm>
#include <optional>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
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
  Weight lightest = source.total_weight();
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) lightest = run.weight > 0 ? std::min(lightest, run.weight) : lightest;
  }
  return lightest;
}

class Search {
 public:
  Search(std::uint64_t limit, const MeasureSize& measure) : limit_(limit), measure_(measure) {}

  [[nodiscard]] bool fits(Reduced candidate) const { return measure_(std::move(candidate)) <= limit_; }

  // The mildest step that fits. Size falls, near enough, as the steps grow; the one returned has been measured.
  template <class Reduce>
  [[nodiscard]] std::optional<Reduced> mildest(const std::vector<std::int64_t>& steps, Reduce reduce) const {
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
    return reduce(steps[high]);
  }

 private:
  std::uint64_t limit_;
  const MeasureSize& measure_;
};

std::optional<Reduced> coarsened(const StackSource& source, const Search& search) {
  Nanos end = 0;
  for (const Track& track : source.tracks) end = track.timed ? std::max(end, track.runs.back().end()) : end;
  // With fewer slices than this, what is left is no timeline.
  constexpr Nanos fewest_slices = 8;
  return search.mildest(round_steps(1'000'000, end / fewest_slices), [&](Nanos slice) {
    Reduced reduced{source, formatted("time order kept only to {}", format_duration(slice))};
    coarsen_timeline(reduced.source, slice);
    return reduced;
  });
}

}  // namespace

Reduced fit_to_size(StackSource source, std::uint64_t limit, const MeasureSize& measure) {
  const Search search(limit, measure);
  if (search.fits({source, {}})) return {std::move(source), {}};

  std::string order_lost;
  if (std::any_of(source.tracks.begin(), source.tracks.end(), [](const Track& track) { return track.timed; })) {
    if (auto reduced = coarsened(source, search)) return std::move(*reduced);
    for (Track& track : source.tracks) track.sum_per_stack();
    if (search.fits({source, "no time order"})) return {std::move(source), "no time order"};
    order_lost = "no time order, ";
  }

  const Metric& metric = source.metrics.front();
  const auto shortened = [&](Weight least_stack, Weight least_leaf) {
    const std::string leaves = least_leaf > 0 ? " and functions under " + metric.format(least_leaf) : "";
    Reduced reduced{source,
                    formatted("{}callers under {}{} shown as [small]", order_lost, metric.format(least_stack), leaves)};
    shorten_light_stacks(reduced.source, least_stack, least_leaf);
    return reduced;
  };
  // Stacks with about a hundredth of the weight stay whole for as long as lighter functions can go instead.
  const std::vector<Weight> light = round_steps(lightest_run(source) + 1, source.total_weight() / 150);
  if (auto reduced = search.mildest(light, [&](Weight least) { return shortened(least, 0); }))
    return std::move(*reduced);
  const auto with_leaves = [&](Weight least) { return shortened(std::max(least, light.back()), least); };
  if (auto reduced = search.mildest(round_steps(light.front(), source.total_weight()), with_leaves))
    return std::move(*reduced);
  throw Error(
      formatted("--max-size {} cannot be met, even with every stack folded away. Raise it, compress the output, "
                "or use --all-threads",
                format_size(limit)));
}

}  // namespace t2s
