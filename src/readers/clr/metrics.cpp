#include <cmath>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/readers/clr_events.hpp"

namespace t2s::clr {
namespace {

constexpr std::uint32_t allocation_tick = 10;
constexpr std::uint32_t exception_thrown = 80;
constexpr std::uint32_t contention_start = 81;
constexpr std::uint32_t contention_stop = 91;
constexpr std::uint32_t allocation_sampled = 303;

Weight checked_weight(double amount, const ByteCursor& payload) {
  constexpr Weight most = limits::magnitude >> 10;
  if (!(amount >= 0 && amount < static_cast<double>(most))) payload.fail("an event gives an impossible amount");
  return std::llround(amount);
}

// The bytes allocated since the last tick, all charged to the object that crossed the line.
void read_tick(ByteCursor payload, std::size_t pointer_size, Measure& measure) {
  measure.weight = payload.u32();
  constexpr std::size_t heap_and_instance = 6;
  if (payload.left() <= heap_and_instance) return;
  const std::uint64_t amount = payload.skip(heap_and_instance).u64();
  measure.weight = checked_weight(static_cast<double>(amount), payload);
  measure.type = payload.skip(pointer_size).utf16_string();
}

// Each byte is sampled with a chance of one in 102,400, so an object stands for its size over its chance.
void read_sampled(ByteCursor payload, std::size_t pointer_size, Measure& measure) {
  constexpr double mean_distance = 102'400;
  measure.type = payload.skip(6 + pointer_size).utf16_string();
  const auto size = static_cast<double>(payload.skip(pointer_size).u64());
  measure.weight = checked_weight(size == 0 ? mean_distance : size / -std::expm1(-size / mean_distance), payload);
}

}  // namespace

bool is_measure(Provider provider, std::uint32_t id) {
  return provider == Provider::runtime && (id == allocation_tick || id == allocation_sampled ||
                                           id == exception_thrown || id == contention_start || id == contention_stop);
}

Measure read_measure(const Event& event) {
  Measure measure{Measure::Kind::allocation, event.time, {}, {}};
  ByteCursor payload = event.payload;
  switch (event.id) {
    case allocation_tick: read_tick(payload, event.pointer_size, measure); break;
    case allocation_sampled: read_sampled(payload, event.pointer_size, measure); break;
    case exception_thrown:
      measure.kind = Measure::Kind::exception;
      measure.weight = 1;
      if (!payload.at_end()) measure.type = payload.utf16_string();
      break;
    case contention_start: measure.kind = Measure::Kind::contention_start; break;
    default:
      measure.kind = Measure::Kind::contention_stop;
      if (payload.left() >= 3 + sizeof(double)) measure.weight = checked_weight(payload.at(3).f64(), payload);
  }
  return measure;
}

Metrics::Metrics(ReadContext& context, AddressStacks& stacks)
    : context_(context),
      stacks_(stacks),
      allocations_(context.source.metric_id({"alloc", Unit::bytes, 0, true})),
      exceptions_(context.source.metric_id({"exceptions", Unit::count, 0, true})),
      contention_(context.source.metric_id({"contention", Unit::nanoseconds, 0, true})) {}

void Metrics::add(const Measure& measure, ThreadId thread, StackId stack, Nanos code_changed) {
  FrameTable& frames = context_.source.frames;
  if (stack == StackId::root) stack = stacks_.child(stack, Site::of_frame(frames.marker(markers::no_stack)));
  if (measure.kind == Measure::Kind::contention_start) {
    if (std::exchange(threads_[{index_of(thread), 0}].wait, Wait{measure.time, stack})) ++abandoned_waits_;
    saw_wait_ = true;
    return;
  }
  if (measure.kind == Measure::Kind::contention_stop) {
    // The stop has the length and the start has the stack. A wait that began before the recording has only its stop.
    const std::optional<Wait> wait = std::exchange(threads_[{index_of(thread), 0}].wait, std::nullopt);
    if ((!wait && !measure.weight) || (wait ? wait->stack : stack) == StackId::dropped) return;
    const Nanos start = wait ? wait->start : measure.time - measure.weight.value_or(0);
    const Weight length = measure.weight.value_or(std::max<Nanos>(0, measure.time - start));
    context_.tracks.add({thread, contention_, std::max<Nanos>(start, 0), length, wait ? wait->stack : stack},
                        code_changed);
    return;
  }
  note_activity(thread, measure.time);
  if (stack == StackId::dropped) return;
  if (!measure.type.empty()) stack = stacks_.child(stack, Site::of_frame(frames.marker(measure.type)));
  const MetricId metric = measure.kind == Measure::Kind::allocation ? allocations_ : exceptions_;
  context_.tracks.add({thread, metric, measure.time, measure.weight.value_or(0), stack}, code_changed);
}

void Metrics::note_activity(ThreadId thread, Nanos time) {
  Nanos& last = threads_[{index_of(thread), 0}].last_active;
  last = std::max(last, time);
}

void Metrics::count_cpu_sample(ThreadId thread, Nanos time) {
  constexpr std::uint32_t more_than_spinning = 50;
  std::optional<Wait>& wait = threads_[{index_of(thread), 0}].wait;
  if (wait && time > wait->start && ++wait->cpu_samples > more_than_spinning) note_activity(thread, time);
}

void Metrics::finish() {
  const Nanos end = context_.tracks.latest();
  for (std::size_t id = 0; id < threads_.values().size(); ++id) {
    const auto& [wait, last_active] = threads_.values()[id];
    if (!wait || wait->start >= end || wait->stack == StackId::dropped) continue;
    if (last_active > wait->start) {
      ++abandoned_waits_;
      continue;
    }
    context_.tracks.add(
        {id_at<ThreadId>(threads_.key_at(id).first), contention_, wait->start, end - wait->start, wait->stack});
  }
  if (abandoned_waits_ > 0) {
    context_.diagnostics.warn(formatted("contention leaves out {} with no end event, as after a time-out",
                                        format_count(abandoned_waits_, "lock wait")));
  }
}

}  // namespace t2s::clr
