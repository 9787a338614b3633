// Ways to give up detail for a smaller file. They take a source with one metric.
#pragma once

#include <utility>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Weights by id, ranked from the heaviest. Among equal ones the lower id comes first, so a caller ranks above its
// callees, and any number can be kept however many weigh the same.
class WeightRanking {
 public:
  // The first that is not kept.
  struct Cut {
    Weight weight;
    std::size_t id;
  };

  explicit WeightRanking(std::vector<Weight> weights) : weights_(std::move(weights)) {}

  [[nodiscard]] std::size_t count_at_least(Weight weight) const;
  [[nodiscard]] std::vector<Weight> heaviest(std::size_t count) const;
  [[nodiscard]] Cut cut_after(std::size_t count) const;
  [[nodiscard]] std::vector<bool> kept_by(Cut cut) const;

 private:
  std::vector<Weight> weights_;
};

// The starts of the events that a timeline shows, in rising order.
std::vector<Nanos> starts_of_shown_events(const Events& events);
void drop_events_from(Events& events, Nanos time);

// Only that many functions keep a frame for each of their lines: those with most self weight.
void keep_lines_of_heaviest(StackSource& source, std::size_t function_count);

// Within each slice of time, counted from `origin`, puts equal stacks together and similar ones side by side. Conserves
// the weight of every stack. The source must be canonical, and stays so.
void coarsen_timeline(StackSource& source, Nanos origin, Nanos slice);

// A stack that is not among `kept_stacks` keeps those of its callers that are, then [small], then its leaf. Conserves
// the self weight of the frames in `kept_leaves`; other leaves go too.
void shorten_light_stacks(StackSource& source, const std::vector<bool>& kept_stacks,
                          const std::vector<bool>& kept_leaves);

// All but the heaviest threads become one thread named [small] in each process, and the processes that keep no thread
// become one of that name. Conserves the weight of every stack. The source must be canonical.
void merge_light_threads(StackSource& source, std::size_t kept_threads);

}  // namespace t2s
