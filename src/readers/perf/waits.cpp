#include "waits.hpp"

#include <string>

#include "event_name.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

PairKey key_of_tid(std::int64_t tid) { return {static_cast<std::uint64_t>(tid), 0}; }

}  // namespace

Waits::Waits(ReadContext& context, ThreadReader& threads, const EventWeights& weights, AddressStacks* addresses)
    : context_(context),
      threads_(threads),
      weights_(weights),
      addresses_(addresses),
      wall_(context.source.metric_id(wall_time())),
      wall_time_(context, wall_, addresses) {}

Waits::State& Waits::state_of(ThreadId thread) {
  if (index_of(thread) >= states_.size()) states_.resize(index_of(thread) + std::size_t{1});
  return states_[index_of(thread)];
}

StackId Waits::no_stack() {
  if (no_stack_) return *no_stack_;
  const FrameId marker = context_.source.frames.marker(Marker::no_stack);
  no_stack_ = addresses_ != nullptr ? to_run_stack(addresses_->child(AddressStackId::root, Address::of_marker(marker)))
                                    : context_.source.stacks.child(StackId::root, marker);
  return *no_stack_;
}

void Waits::note_running(const ThreadEvent& event) {
  State& state = state_of(event.thread);
  if (state.phase == Phase::counted) {
    wall_time_.stop_tracking(event.thread, event.time);
  } else if (state.phase != Phase::running && state.phase != Phase::exited) {
    // perf may print a sample late, and one from before the switch ends nothing.
    if (event.time < state.stopped_at) return;
    if (wall_time_.end_wait(event.thread, event.time) > 0) {
      ++waits_;
      if (state.phase == Phase::recorded_only) ++waits_without_stack_;
    }
  }
  state.phase = Phase::running;
  if (!state.running_since) state.running_since = event.time;
}

void Waits::note_stopped(const ThreadEvent& event, Phase phase) {
  State& state = state_of(event.thread);
  const Nanos start = state.running_since.value_or(event.time);
  // The first switch has its samples before any record has been seen.
  const bool may_have_records = has_switch_records_ || running_times_.empty();
  if (!weights_.cpu_metric() && may_have_records && event.time > start) {
    running_times_.push_back({event.thread, wall_, start, event.time - start, no_stack(), event.cpu});
  }
  state = {.phase = phase, .stopped_at = event.time};
}

void Waits::add_sample(const Header& header, const ThreadEvent& event, const TracedSwitch* traced) {
  if (header.is_of_idle_task()) return note_next_thread(traced, event.time);
  if (is_switch_tracepoint(header.event)) return add_traced_switch(header, event, traced);
  if (header.tid.value_or(-1) < 0) return;
  if (is_switch_counter(header.event)) return add_counted_switch(event);
  // A hardware counter can take a sample in the middle of a switch, before the record.
  const Phase phase = state_of(event.thread).phase;
  const bool is_switching = phase == Phase::traced || phase == Phase::traced_and_counted || phase == Phase::counted;
  if (!has_switch_records_ || !is_switching) note_running(event);
}

void Waits::note_next_thread(const TracedSwitch* traced, Nanos time) {
  // A record is more exact than the tracepoint, which fires some microseconds before the thread runs.
  if (traced == nullptr || !traced->next_tid || has_switch_records_) return;
  const std::optional<ThreadId> thread = by_traced_tid_[key_of_tid(*traced->next_tid)];
  if (thread) note_running({*thread, time});
}

void Waits::add_traced_switch(const Header& header, ThreadEvent event, const TracedSwitch* traced) {
  // Without a payload, the header still says which thread stopped.
  const TracedSwitch task = traced != nullptr ? *traced : TracedSwitch{header.tid};
  const bool has_exited = contains("XZx", {&task.previous_state, 1});
  note_next_thread(traced, event.time);
  if (task.previous_tid.value_or(0) <= 0) return;
  if (header.tid.value_or(-1) < 0) {
    // Several threads may share a header that has no tid, and each of them has waits of its own.
    Header with_tid = header;
    with_tid.tid = task.previous_tid;
    event.thread = threads_.thread_of_side_record(with_tid);
  }
  note_running(event);
  note_stopped(event, has_exited ? Phase::exited : Phase::traced);
  if (has_exited) return wall_time_.stop_tracking(event.thread, event.time);
  has_traced_switches_ = true;
  skips_switches_ = skips_switches_ || header.period > 1;
  by_traced_tid_[key_of_tid(task.previous_tid.value_or(0))] = event.thread;
  wall_time_.switch_out(event, task.previous_state == 'R' ? Marker::preempted : Marker::waiting);
}

void Waits::add_counted_switch(const ThreadEvent& event) {
  Phase& phase = state_of(event.thread).phase;
  if (phase == Phase::traced) {
    phase = Phase::traced_and_counted;
    return;
  }
  note_running(event);
  note_stopped(event, Phase::counted);
  wall_time_.switch_out(event, Marker::waiting);
}

void Waits::add_switch_record(const Header& header, Nanos time, SwitchKind kind) {
  has_switch_records_ = true;
  if (header.tid.value_or(0) <= 0) return;
  const ThreadEvent event{threads_.thread_of_side_record(header), time, StackId::root, header.cpu};
  if (kind != SwitchKind::in) return add_switch_out_record(event, kind == SwitchKind::preempted);
  // If the switch out was lost, nothing says how long the thread had run.
  state_of(event.thread).running_since.reset();
  note_running(event);
}

void Waits::add_exit_record(const Header& header, Nanos time) {
  if (header.tid.value_or(0) <= 0 || !has_switch_records_) return;
  const ThreadEvent event{threads_.thread_of_side_record(header), time, StackId::root, header.cpu};
  note_running(event);
  note_stopped(event, Phase::exited);
}

void Waits::add_switch_out_record(ThreadEvent event, bool preempted) {
  Phase& phase = state_of(event.thread).phase;
  if (phase == Phase::exited) return;
  if (phase == Phase::traced || phase == Phase::traced_and_counted || phase == Phase::counted) {
    phase = Phase::recorded;
    if (preempted) wall_time_.note_preempted(event.thread);
    return;
  }
  event.stack = no_stack();
  note_stopped(event, Phase::recorded_only);
  wall_time_.switch_out(event, preempted ? Marker::preempted : Marker::waiting);
}

void Waits::finish() {
  if (waits_ == 0) return;
  context_.tracks.rank_metric(wall_, has_traced_switches_ ? traced_wall_rank : other_wall_rank);
  if (const std::optional<MetricId> cpu = weights_.cpu_metric()) {
    wall_time_.copy_cpu_time(*cpu);
  } else if (has_switch_records_) {
    for (const Sample& sample : running_times_) context_.tracks.add(sample);
  }
  warn_of_gaps();
}

void Waits::warn_of_gaps() {
  std::vector<std::string> gaps;
  if (waits_without_stack_ > 0) {
    gaps.push_back(formatted("{} of {} had no sample at their switch, and show as [no stack]",
                             format_count(waits_without_stack_), format_count(waits_, "wait")));
  }
  if (!has_switch_records_ && (skips_switches_ || weights_.skips_switches())) {
    gaps.emplace_back("waits are missing, because perf sampled only some of the switches");
  }
  if (!weights_.cpu_metric()) {
    gaps.push_back(formatted("the time on a CPU {}, because no clock was sampled",
                             has_switch_records_ ? "shows as [no stack]" : "is missing"));
  }
  if (gaps.empty()) return;
  context_.diagnostics.warn(
      formatted("wall time is incomplete: {}. Record without -F: "
                "`perf record -g -e cpu-clock/freq=999/ -e context-switches/period=1/ --switch-events`",
                join(gaps, "; ")));
}

}  // namespace t2s::perf
