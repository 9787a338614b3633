// Tells a wait that holds work up from one in which a thread merely has nothing to do.
//
// Most threads of most programs wait most of the time: for work, for the next heartbeat, for a key, for the threads
// that they started. A wait counts if it is part of a request or of a pool's work item, or if its thread does a fair
// part of the application's work. Even then a long wait, or one for another thread's signal, counts only while no
// other thread gets on with the work.
#pragma once

#include <vector>

#include "evidence.hpp"
#include "intervals.hpp"

namespace t2s {

constexpr bool is_blocking(Marker marker) {
  return marker == Marker::waiting || marker == Marker::sleep || marker == Marker::io;
}

class IdleWaits {
 public:
  IdleWaits(const Recording& recording, MetricId metric);

  // For a run that ends in a blocking wait.
  [[nodiscard]] Weight time_holding_up(const Track& track, const Run& run) const;
  // Whether waits of this thread in this stack can count at all.
  [[nodiscard]] bool matters(ThreadId thread, StackId stack) const;
  // A wait in the application's code that takes over half of the recording and lasts to its end; or null.
  [[nodiscard]] const Run* parked_in(const Track& track) const;

 private:
  [[nodiscard]] bool is_in_work_item(ThreadId thread, StackId stack) const;
  [[nodiscard]] bool needs_others_to_rest(const Run& run) const;
  void find_working_threads();
  void add_fellow_workers(const std::vector<Weight>& running);
  void find_pool_workers();
  void find_progress();

  const Recording& recording_;
  MetricId metric_;
  std::vector<const Track*> tracks_;  // only the timelines of wall time
  std::vector<bool> works_;           // by thread
  std::vector<bool> takes_work_items_;
  Intervals progress_;
};

}  // namespace t2s
