#include "activities.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "idle_waits.hpp"
#include "intervals.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {
namespace {

// One thread's weight in one stack, and the parts of it that more is known of.
struct StackTime {
  StackId stack;
  Weight all = 0;
  Weight managed = 0;
  Weight contended = 0;
  Weight holding_up = 0;  // of a wait
  Weight throwing = 0;
  Weight spinning = 0;
  Weight collecting = 0;
};

class ActivitySorter {
 public:
  ActivitySorter(const Recording& recording, MetricId metric)
      : recording_(recording),
        source_(recording.source),
        metric_(metric),
        is_sampled_wall_(recording.is_sampled_wall && metric == recording.time_metric),
        waits_(recording, metric),
        slots_(source_.stacks.size()) {
    if (!is_sampled_wall_) return;
    managed_ = intervals_by_thread(source_.events.managed_times, source_.threads.size());
    contended_ = intervals_by_thread(source_.events.lock_waits, source_.threads.size());
    for (const ManagedTime& time : source_.events.managed_times)
      tells_managed_code_.insert(source_.threads[index_of(time.thread)].process);
    for (const Track* track : recording.tracks_of(recording.metric_for(MetricKind::exceptions))) {
      for (const Run& run : track->runs) throw_sites_.insert(recording.own.without_markers(run.stack));
    }
  }

  std::vector<Spent> sort(std::vector<Spent>& parked) && {
    for (const Track* track : recording_.tracks_of(metric_)) {
      sum_by_stack(*track);
      const std::optional<double> cpu_use = share_on_cpu(*track);
      for (const StackTime& time : times_) add(track->thread, time, cpu_use);
      for (const StackTime& time : std::exchange(times_, {})) slots_[index_of(time.stack)] = 0;
      if (const Run* wait = waits_.parked_in(*track))
        parked.push_back({track->thread, wait->stack, Activity::idle, wait->weight});
    }
    return std::move(spent_);
  }

 private:
  StackTime& time_in(StackId stack) {
    std::uint32_t& slot = slots_[index_of(stack)];
    if (slot == 0) {
      times_.push_back({stack});
      slot = static_cast<std::uint32_t>(times_.size());
    }
    return times_[slot - 1];
  }

  void sum_by_stack(const Track& track) {
    for (const Run& run : track.runs) {
      StackTime& time = time_in(run.stack);
      time.all += run.weight;
      if (is_blocking(recording_.own.leaf_marker(run.stack))) {
        time.holding_up += waits_.time_holding_up(track, run);
      } else if (is_sampled_wall_) {
        time.managed += managed_[index_of(track.thread)].overlap(run.start, run.end());
        time.contended += contended_[index_of(track.thread)].overlap(run.start, run.end());
      }
    }
    for (const auto& [trait, part] :
         {std::pair(RunTrait::throwing, &StackTime::throwing), std::pair(RunTrait::spinning, &StackTime::spinning),
          std::pair(RunTrait::collecting, &StackTime::collecting)}) {
      const Track* copy = recording_.track_of(recording_.raw.copy_of(metric_, trait), track.thread);
      if (copy == nullptr) continue;
      for (const Run& run : copy->runs) time_in(run.stack).*part += run.weight;
    }
  }

  // Of the thread's time outside the known waits, where the system's count of its CPU time was recorded.
  [[nodiscard]] std::optional<double> share_on_cpu(const Track& track) const {
    const std::optional<Nanos> cpu_time = source_.thread_of(track).cpu_time;
    if (!cpu_time) return std::nullopt;
    Weight awake = 0;
    for (const StackTime& time : times_)
      awake += is_wait(recording_.own.leaf_marker(time.stack)) ? 0 : time.all - time.contended;
    return ratio(*cpu_time, awake);
  }

  // For a stack that is no known wait. A thread cannot sleep in managed code. It can in native code, but the calls in
  // which the runtime's own libraries do so are known.
  [[nodiscard]] Activity activity_of(ThreadId thread, const StackTime& time, std::optional<double> cpu_use) const {
    constexpr double often = 0.1;
    if (!is_sampled_wall_ || ratio(time.managed, time.all - time.contended) >= often) return Activity::running;
    if (cpu_use && *cpu_use >= threshold::surely_running) return Activity::running;
    if (cpu_use && *cpu_use < threshold::surely_blocked && time.spinning == 0)
      return waits_.matters(thread, time.stack) ? Activity::blocked : Activity::idle;
    if (time.spinning > 0) return Activity::native;
    const Frame leaf = source_.frames[source_.stacks[time.stack].frame];
    const bool is_library = origin_of(leaf) == Origin::dotnet_library || leaf.kind == FrameKind::marker;
    // Some runtimes mark every sample as native, so the mark counts only in a process that also has managed ones.
    const bool is_told = tells_managed_code_.contains(source_.threads[index_of(thread)].process);
    return is_library || !is_told ? Activity::running : Activity::native;
  }

  void add(ThreadId thread, const StackTime& time, std::optional<double> cpu_use) {
    Weight left = time.all;
    const auto take = [&](Activity activity, Weight weight) {
      weight = std::min(weight, left);
      if (weight > 0) spent_.push_back({thread, time.stack, activity, weight});
      left -= weight;
    };
    const Marker marker = recording_.own.leaf_marker(time.stack);
    if (marker == Marker::gc) return take(Activity::gc, left);
    if (marker == Marker::jit) return take(Activity::jit, left);
    if (marker == Marker::preempted) return take(Activity::preempted, left);
    take(Activity::throwing, time.throwing);
    if (marker == Marker::lock) return take(Activity::lock, left);
    if (is_wait(marker)) {
      take(Activity::blocked, time.holding_up);
      return take(Activity::idle, left);
    }
    take(Activity::gc, time.collecting);
    // Before .NET 9, the runtime waits for a lock and throws an exception in native code, which has no frames here.
    take(Activity::lock, time.contended);
    if (throw_sites_.contains(time.stack)) take(Activity::throwing, std::max<Weight>(0, left - time.managed));
    const Activity activity = activity_of(thread, time, cpu_use);
    if (activity == Activity::running) take(Activity::spinning, time.spinning);
    take(activity, left);
  }

  const Recording& recording_;
  const StackSource& source_;
  MetricId metric_;
  bool is_sampled_wall_;
  IdleWaits waits_;
  std::vector<Intervals> managed_;    // by thread
  std::vector<Intervals> contended_;  // by thread
  std::set<ProcessId> tells_managed_code_;
  std::set<StackId> throw_sites_;
  std::vector<std::uint32_t> slots_;  // by stack id: 1 more than its index in `times_`, or 0
  std::vector<StackTime> times_;      // of the thread at hand
  std::vector<Spent> spent_;
};

}  // namespace

std::vector<Spent> sort_by_activity(const Recording& recording, MetricId metric, std::vector<Spent>& parked) {
  return ActivitySorter(recording, metric).sort(parked);
}

}  // namespace t2s
