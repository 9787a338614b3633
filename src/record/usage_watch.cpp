#include "usage_watch.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/io/other_processes.hpp"

namespace t2s::record {

using namespace std::chrono_literals;

void UsageWatch::Counter::add(Clock::time_point time, Nanos reading) {
  // No rundown takes this long. Points are dropped in batches, so that adding one takes constant time on average.
  constexpr auto remembered = 30s;
  if (!points_.empty() && time - points_.front().time > 2 * remembered) {
    const auto is_recent = [&](const Point& point) { return time - point.time <= remembered; };
    points_.erase(points_.begin(), std::find_if(points_.begin(), points_.end(), is_recent) - 1);
  }
  // A reading that goes back is that of a new thread with an old id.
  const Nanos step = reading >= last_reading_ ? reading - last_reading_ : reading;
  last_reading_ = reading;
  const Nanos used = (points_.empty() ? 0 : points_.back().used) + step;
  // While the time used stays the same, only the first and the last point are kept.
  if (points_.size() >= 2 && points_[points_.size() - 2].used == used) points_.pop_back();
  points_.push_back({time, used});
}

Nanos UsageWatch::Counter::used_until(Clock::time_point end) const {
  const auto after = std::find_if(points_.begin(), points_.end(), [&](const Point& point) { return point.time > end; });
  if (after == points_.begin()) return points_.empty() ? 0 : after->used;
  const Point& before = *(after - 1);
  if (after == points_.end()) return before.used;
  const double part = std::chrono::duration<double>(end - before.time) / (after->time - before.time);
  return before.used + static_cast<Nanos>(part * static_cast<double>(after->used - before.used));
}

UsageWatch::UsageWatch(std::int64_t pid) : pid_(pid) { look(); }

void UsageWatch::look() {
  last_look_ = Clock::now();
  ProcessUsage usage = usage_of(pid_);
  const bool is_first = !std::exchange(has_looked_, true);
  if (is_first && usage.cpu_time) process_.emplace(Counter()).start_at(*usage.cpu_time);
  if (process_ && usage.cpu_time) process_->add(last_look_, *usage.cpu_time);
  for (ThreadUsage& seen : usage.threads) {
    WatchedThread& thread = threads_[seen.tid];
    if (is_first) thread.cpu.start_at(seen.cpu_time);
    thread.cpu.add(last_look_, seen.cpu_time);
    thread.name = std::move(seen.name);
  }
  // One slow look says only that we had to wait for a core.
  const Clock::duration cost = Clock::now() - last_look_;
  usual_cost_ = std::min(cost, std::exchange(last_cost_, cost));
}

void UsageWatch::look_if_due(std::size_t watches) {
  constexpr int rest_per_work = 30;
  const auto rest = usual_cost_ * rest_per_work * static_cast<int>(watches);
  if (Clock::now() - last_look_ >= std::clamp<Clock::duration>(rest, 10ms, 500ms)) look();
}

void UsageWatch::fill(Notes& notes, std::optional<Clock::time_point> end) const {
  // A time from before the recording is by another clock than ours.
  const Clock::time_point until = end && *end >= started_ ? *end : last_look_;
  if (process_) notes.cpu_time = process_->used_until(until);
  for (const auto& [tid, thread] : threads_) notes.threads.push_back({tid, thread.name, thread.cpu.used_until(until)});
}

}  // namespace t2s::record
