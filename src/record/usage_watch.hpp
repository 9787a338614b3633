// Follows the names and the CPU time of a process's threads. The system forgets a thread as it ends, so they are looked
// at again and again; what a thread does after the last look counts for its process alone.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "notes.hpp"

namespace t2s::record {

class UsageWatch {
 public:
  using Clock = std::chrono::steady_clock;

  // CPU time counts from now.
  explicit UsageWatch(std::int64_t pid);

  void look();
  // Looks as often as a small share of one core allows, when that share is divided among so many watches.
  void look_if_due(std::size_t watches);
  // The rundown comes after the last sample and can cost the process a second, so CPU time counts only up to `end`.
  void fill(Notes& notes, std::optional<Clock::time_point> end) const;

 private:
  // The CPU time of one thread or process, with its recent past.
  class Counter {
   public:
    void start_at(Nanos reading) { last_reading_ = reading; }
    void add(Clock::time_point time, Nanos reading);
    [[nodiscard]] Nanos used_until(Clock::time_point end) const;

   private:
    struct Point {
      Clock::time_point time;
      Nanos used;
    };
    Nanos last_reading_ = 0;
    std::vector<Point> points_;
  };
  struct WatchedThread {
    std::string name;
    Counter cpu;
  };

  std::int64_t pid_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_look_ = started_;
  Clock::duration last_cost_{};
  Clock::duration usual_cost_{};
  bool has_looked_ = false;
  std::optional<Counter> process_;
  std::map<std::int64_t, WatchedThread> threads_;
};

}  // namespace t2s::record
