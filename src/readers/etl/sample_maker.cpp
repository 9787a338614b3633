#include "sample_maker.hpp"

#include <algorithm>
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

SampleMaker::SampleMaker(ReadContext& context, AddressStacks& stacks, TickClock clock)
    : context_(context),
      stacks_(stacks),
      clock_(clock),
      cpu_(context.source.metric_id(cpu_time())),
      wall_(context.source.metric_id(wall_on_request())),
      thread_time_(context, stacks, wall_),
      metrics_(context, stacks),
      truncated_(Site::of_frame(context.source.frames.marker(markers::truncated))),
      no_stack_(Site::of_frame(context.source.frames.marker(markers::no_stack))) {}

// The first interval also covers the samples before its event.
void SampleMaker::read_interval(const Event& event) {
  constexpr std::uint32_t timer_source = 0;
  ByteCursor payload = event.payload;
  if (payload.u32() != timer_source || (event.id == interval_at_end && !intervals_.empty())) return;
  const Nanos length = Nanos{payload.u32()} * 100;
  const Nanos before = event.id == interval_changed ? Nanos{payload.u32()} * 100 : 0;
  if (intervals_.empty() && before > 0) intervals_.push_back({0, before});
  if (length > 0)
    intervals_.push_back({std::max(event.ticks, intervals_.empty() ? 0 : intervals_.back().from_ticks), length});
}

void SampleMaker::note_switch(std::uint64_t ticks) {
  if (std::exchange(saw_switches_, true) || samples_ == 0) return;
  context_.tracks.copy_runs(cpu_, wall_);
  counted_until_ = ticks;
}

void SampleMaker::note_end_of_trace() {
  trace_ended_ = true;
  constexpr Nanos usual_interval = 1'000'000;
  if (intervals_.empty()) intervals_.push_back({0, usual_interval});
}

Nanos SampleMaker::interval_at(std::uint64_t ticks) const {
  const auto later = std::upper_bound(intervals_.begin() + 1, intervals_.end(), ticks,
                                      [](std::uint64_t when, const Interval& next) { return when < next.from_ticks; });
  return (later - 1)->length;
}

void SampleMaker::note_code_change(Nanos time) { code_changes_.push_back(std::max(time, code_changes_.back())); }

std::size_t SampleMaker::keep_measure(clr::Measure measure) {
  measures_.push_back(std::move(measure));
  return measures_.size() - 1;
}

StackId SampleMaker::stack_of_sample(const Moment& moment, StackJoiner& joiner) {
  ++samples_;
  if (joiner.lacks_keyed_half(moment)) ++samples_with_undefined_keys_;
  const auto [stack, leaf] = joiner.stack_of(moment);
  const Site own{moment.value, Site::Role::address};
  if (stack == StackId::root) {
    ++stackless_samples_;
    return stacks_.child(stacks_.child(stack, truncated_), own);
  }
  // Where the inner half is missing, self time still belongs to the sample's own address.
  return leaf == moment.value ? stack : stacks_.child(stack, own);
}

bool SampleMaker::add(ThreadId thread, std::span<const Moment> moments, StackJoiner& joiner) {
  // The idle threads have no wall time, and must not be among the samples that a late switch copies.
  const bool is_idle = context_.source.threads[index_of(thread)].tid == 0;
  if (intervals_.empty() || (is_idle && !saw_switches_ && !trace_ended_)) return false;
  for (const Moment& moment : moments) joiner.prefetch_stack_of(moment);
  auto next_change = code_changes_.cbegin() + 1;
  for (const Moment& moment : moments) {
    const std::optional<Nanos> time = clock_.time_of(moment.ticks);
    if (!time) {
      ++impossible_times_;
      continue;
    }
    if (next_change != code_changes_.cend() && *next_change <= *time)
      next_change = std::upper_bound(next_change, code_changes_.cend(), *time);
    const bool is_sample = moment.kind == Moment::Kind::sample;
    StackId stack = is_sample ? stack_of_sample(moment, joiner) : joiner.stack_of(moment).stack;
    if (stack == StackId::root) stack = stacks_.child(stack, no_stack_);
    const ThreadTime::Step step{
        thread, *time, stack, interval_at(moment.ticks), *(next_change - 1), context_.keeps_cpu(moment.cpu)};
    if (!is_sample) {
      add_other(moment, step);
      continue;
    }
    if (step.kept) context_.tracks.add({thread, cpu_, step.time, step.interval, stack}, step.code_changed);
    if (saw_switches_ && !is_idle) add_running_time(step, moment.ticks < counted_until_);
    metrics_.note_cpu_sample(thread, step.time);
  }
  return true;
}

void SampleMaker::add_running_time(const ThreadTime::Step& step, bool by_count) {
  if (!by_count) return thread_time_.sample(step);
  if (step.kept) context_.tracks.add({step.thread, wall_, step.time, step.interval, step.stack}, step.code_changed);
}

void SampleMaker::add_other(const Moment& moment, const ThreadTime::Step& step) {
  if (moment.kind == Moment::Kind::measure) {
    metrics_.add(measures_[moment.value], step.thread, step.kept ? step.stack : StackId::dropped, step.code_changed);
  } else if (moment.kind == Moment::Kind::switch_in) {
    thread_time_.switch_in(step);
  } else {
    thread_time_.switch_out(step, moment.kind == Moment::Kind::thread_exit);
  }
}

void SampleMaker::finish() {
  thread_time_.finish();
  metrics_.finish();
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
