// What makes Windows take a sample: the timer, or a hardware counter. Each source has a number, and an interval that
// can change during the recording. The event that gives an interval may come after the first samples, or at the end.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "event.hpp"
#include "trace2speedscope/base/ids.hpp"

namespace t2s::etl {

class ProfileSource {
 public:
  // The timer counts in units of 100 ns, and a counter in its own events. The first interval also covers the samples
  // before its event. There must be one.
  [[nodiscard]] std::uint32_t interval_at(std::uint64_t ticks) const;
  [[nodiscard]] bool has_interval() const { return !intervals_.empty(); }
  void add_interval(std::uint64_t from_ticks, std::uint32_t length);

  std::string name;  // empty if the trace does not say

 private:
  struct Interval {
    std::uint64_t from_ticks;
    std::uint32_t length;
  };
  std::vector<Interval> intervals_;
};

class ProfileSources {
 public:
  ProfileSources() : timer_(sources_[0]) {}
  ProfileSources(const ProfileSources&) = delete;
  ProfileSources& operator=(const ProfileSources&) = delete;

  void read_interval(const Event& event);
  void note_counter_sample(std::uint16_t counter) { sources_.try_emplace(counter); }
  // Whether the timer, and each counter that was sampled, has an interval.
  [[nodiscard]] bool has_all_intervals() const;
  // At the end of the trace, this gives the timer its usual interval if it has none, and a counter the interval 1.
  void assume_missing_intervals();

  [[nodiscard]] Nanos timer_interval_at(std::uint64_t ticks) const { return Nanos{timer_.interval_at(ticks)} * 100; }
  [[nodiscard]] const ProfileSource& counter(std::uint16_t number) const { return sources_.at(number); }

 private:
  std::map<std::uint32_t, ProfileSource> sources_;
  ProfileSource& timer_;
};

}  // namespace t2s::etl
