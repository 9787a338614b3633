#include "sample_maker.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "kernel_events.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s::etl {
namespace {

Metric wall_on_request() {
  Metric wall = wall_time();
  wall.only_on_request = true;
  return wall;
}

}  // namespace

SampleMaker::SampleMaker(ReadContext& context, AddressStacks& stacks, StackFragments& fragments,
                         const ProfileSources& sources, TickClock clock)
    : context_(context),
      stacks_(stacks),
      fragments_(fragments),
      sources_(sources),
      clock_(clock),
      cpu_(context.source.metric_id(cpu_time())),
      wall_(context.source.metric_id(wall_on_request())),
      wall_time_(context, wall_, &stacks),
      metrics_(context, stacks),
      activities_(context, stacks),
      async_work_(context, stacks, activities_),
      truncated_(Address::of_marker(context.source.frames.marker(Marker::truncated))),
      no_stack_(Address::of_marker(context.source.frames.marker(Marker::no_stack))) {}

void SampleMaker::note_code_change(Nanos time) { code_changes_.push_back(std::max(time, code_changes_.back())); }

// The samples that were added before the first switch gave no wall time, so theirs is copied from the CPU time.
void SampleMaker::note_switch(std::uint64_t ticks) {
  if (saw_switches_) return;
  saw_switches_ = true;
  if (samples_ == 0) return;
  wall_time_.copy_cpu_time(cpu_);
  first_switch_ticks_ = ticks;
}

std::size_t SampleMaker::keep(clr::MetricEvent event, tasks::ActivityId activity) {
  runtime_events_.emplace_back(std::move(event), activity);
  return runtime_events_.size() - 1;
}

std::size_t SampleMaker::keep(const tasks::TaskEvent& event, ThreadId thread) {
  const std::size_t process = index_of(context_.source.threads[index_of(thread)].process);
  if (process >= has_tasks_.size()) has_tasks_.resize(process + 1);
  has_tasks_[process] = true;
  if (free_task_slots_.empty()) {
    task_events_.push_back(event);
    return task_events_.size() - 1;
  }
  const std::size_t slot = free_task_slots_.back();
  free_task_slots_.pop_back();
  task_events_[slot] = event;
  return slot;
}

bool SampleMaker::has_tasks(ThreadId thread) const {
  if (has_tasks_.empty()) return false;
  const std::size_t process = index_of(context_.source.threads[index_of(thread)].process);
  return process < has_tasks_.size() && has_tasks_[process];
}

bool SampleMaker::is_idle(ThreadId thread) const { return context_.source.threads[index_of(thread)].tid == idle_tid; }

// The idle threads have no wall time, so they must not be among the samples that a late first switch copies.
bool SampleMaker::is_ready_for(ThreadId thread) const {
  return sources_.has_all_intervals() && (saw_switches_ || !is_idle(thread));
}

AddressStackId SampleMaker::stack_of_sample(const QueuedEvent& sample) {
  ++samples_;
  if (fragments_.is_undefined(sample.kernel_half) || fragments_.is_undefined(sample.user_half))
    ++samples_with_undefined_keys_;
  const auto [stack, leaf] = fragments_.join(sample.user_half, sample.kernel_half);
  const Address own{sample.value, Address::Role::instruction};
  if (stack == AddressStackId::root) {
    ++stackless_samples_;
    return stacks_.child(stacks_.child(stack, truncated_), own);
  }
  // Where the inner half is missing, self time still belongs to the sample's own address.
  return leaf == sample.value ? stack : stacks_.child(stack, own);
}

AddressStackId SampleMaker::stack_of_other(const QueuedEvent& event) {
  const AddressStackId stack = fragments_.join(event.user_half, event.kernel_half).stack;
  return stack == AddressStackId::root ? stacks_.child(stack, no_stack_) : stack;
}

AddressStackId SampleMaker::logical_stack(const QueuedEvent& event, ThreadId thread, Nanos time, AddressStackId stack) {
  using Kind = QueuedEvent::Kind;
  const Nanos interval = sources_.timer_interval_at(event.ticks);
  switch (event.kind) {
    // A sample stands for the interval before it, and for the one after it unless another follows.
    case Kind::cpu_sample: return async_work_.add_sample(thread, time - interval, 2 * interval, stack);
    case Kind::counter_sample: return async_work_.link_sample(thread, stack);
    case Kind::runtime_event: return async_work_.link_event(thread, runtime_events_[event.value].second, stack);
    case Kind::switch_in:
      if (const auto wait = switched_out_.extract(thread)) {
        const auto [start, reason] = wait.mapped();
        const Address leaf = Address::of_marker(context_.source.frames.marker(reason));
        async_work_.add_sample(thread, start, time - start, stacks_.child(stack, leaf));
      }
      return async_work_.add_sample(thread, time, 0, stack);
    case Kind::wait: switched_out_[thread] = {time, Marker::waiting}; return stack;
    case Kind::preemption: switched_out_[thread] = {time, Marker::preempted}; return stack;
    default: return stack;
  }
}

void SampleMaker::add(ThreadId thread, std::span<const QueuedEvent> events) {
  const bool follows_tasks = has_tasks(thread);
  for (const QueuedEvent& event : events) fragments_.prefetch_fragment(event.user_half);
  for (const QueuedEvent& event : events) fragments_.prefetch_join(event.user_half, event.kernel_half);
  auto next_change = code_changes_.cbegin() + 1;
  for (const QueuedEvent& event : events) {
    const Nanos time = clock_.time_or(event.ticks, INT64_MIN);
    if (time == INT64_MIN) {
      ++impossible_times_;
      continue;
    }
    if (next_change != code_changes_.cend() && *next_change <= time)
      next_change = std::upper_bound(next_change, code_changes_.cend(), time);
    const bool is_sample =
        event.kind == QueuedEvent::Kind::cpu_sample || event.kind == QueuedEvent::Kind::counter_sample;
    AddressStackId stack = is_sample ? stack_of_sample(event) : stack_of_other(event);
    if (follows_tasks) stack = logical_stack(event, thread, time, stack);
    if (is_sample) stack = activities_.with_leaf(thread, time, stack);
    if (event.kind == QueuedEvent::Kind::cpu_sample) {
      add_cpu_sample(event, thread, time, to_run_stack(stack), *(next_change - 1));
    } else {
      add_other(event, {thread, time, to_run_stack(stack), event.cpu, *(next_change - 1)});
    }
  }
}

inline void SampleMaker::add_cpu_sample(const QueuedEvent& sample, ThreadId thread, Nanos time, StackId stack,
                                        Nanos code_changed) {
  const Nanos interval = sources_.timer_interval_at(sample.ticks);
  context_.tracks.add({thread, cpu_, time, interval, stack, sample.cpu}, code_changed);
  metrics_.note_cpu_sample(thread, time);
  if (!saw_switches_ || is_idle(thread)) return;
  if (sample.ticks < first_switch_ticks_) {
    context_.tracks.add({thread, wall_, time, interval, stack, sample.cpu}, code_changed);
  } else {
    wall_time_.sample({thread, time, stack, sample.cpu, code_changed}, interval);
  }
}

void SampleMaker::add_other(const QueuedEvent& event, const ThreadEvent& where) {
  switch (event.kind) {
    case QueuedEvent::Kind::counter_sample:
      context_.tracks.add({where.thread, metric_of_counter(event.counter), where.time,
                           sources_.counter(event.counter).interval_at(event.ticks), where.stack, where.cpu},
                          where.code_changed);
      break;
    case QueuedEvent::Kind::runtime_event:
      metrics_.add(runtime_events_[event.value].first,
                   {where.thread, from_run_stack(where.stack), where.cpu, where.code_changed});
      break;
    case QueuedEvent::Kind::task_event:
      async_work_.note_code_change(where.code_changed);
      async_work_.add(task_events_[event.value], where.thread, where.time, from_run_stack(where.stack));
      free_task_slots_.push_back(event.value);
      break;
    case QueuedEvent::Kind::switch_in: wall_time_.switch_in(where, sources_.timer_interval_at(event.ticks)); break;
    case QueuedEvent::Kind::wait: wall_time_.switch_out(where, Marker::waiting); break;
    case QueuedEvent::Kind::preemption: wall_time_.switch_out(where, Marker::preempted); break;
    case QueuedEvent::Kind::exit: wall_time_.stop_tracking(where.thread, where.time); break;
    case QueuedEvent::Kind::cpu_sample: break;
  }
}

// A counter's metric goes by its number until name_counters(), since the name may come at the end of the trace.
MetricId SampleMaker::metric_of_counter(std::uint16_t counter) {
  const auto [entry, is_new] = counters_.try_emplace(counter);
  if (is_new) {
    entry->second = context_.source.metric_id({formatted("counter-{}", counter), Unit::count});
    // The default metric is the CPU time, or else a counter.
    context_.tracks.rank_metric(cpu_, -2);
    context_.tracks.rank_metric(entry->second, -1);
  }
  return entry->second;
}

void SampleMaker::name_counters() {
  std::vector<Metric>& metrics = context_.source.metrics;
  std::set<std::string> taken;
  for (const Metric& metric : metrics) taken.insert(metric.name);
  for (const auto& [counter, metric] : counters_) {
    const std::string& name = sources_.counter(counter).name;
    if (!name.empty() && taken.insert(name).second) metrics[index_of(metric)].name = name;
  }
}

void SampleMaker::finish() {
  wall_time_.finish();
  metrics_.finish();
  async_work_.finish();
  name_counters();
  Diagnostics& diagnostics = context_.diagnostics;
  if (impossible_times_ > 0)
    diagnostics.damage(formatted("skipped {} with an impossible time", format_count(impossible_times_, "event")));
  if (samples_with_undefined_keys_ > 0) {
    diagnostics.warn(formatted("the stacks of {} are incomplete: the trace never defines their cached parts",
                               format_count(samples_with_undefined_keys_, "sample")));
  }
  if (stackless_samples_ > 0) {
    diagnostics.warn(formatted("{} of {} have no stack, and show as their own address under [truncated]",
                               format_count(stackless_samples_), format_count(samples_, "sample")));
  }
}

}  // namespace t2s::etl
