#include "metrics.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s::clr {

Metrics::Metrics(ReadContext& context, AddressStacks& stacks)
    : context_(context),
      stacks_(stacks),
      allocations_(context.source.metric_id({.name = "alloc", .unit = Unit::bytes, .only_on_request = true})),
      exceptions_(context.source.metric_id({.name = "exceptions", .unit = Unit::count, .only_on_request = true})),
      contention_(
          context.source.metric_id({.name = "contention", .unit = Unit::nanoseconds, .only_on_request = true})) {}

void Metrics::add(const MetricEvent& event, const EventOrigin& origin) {
  ThreadState& state = state_of(origin.thread);
  const Weight weight = event.weight.value_or(0);
  switch (event.kind) {
    case MetricEvent::Kind::contention_start:
      if (state.wait) ++abandoned_waits_;
      state.wait = LockWait{event.time, origin};
      saw_wait_ = true;
      return;
    case MetricEvent::Kind::contention_stop: end_wait(event, origin); return;
    case MetricEvent::Kind::allocation:
      state.has_allocation_events = true;
      add_sample(allocations_, event.time, weight, origin, event.type);
      break;
    case MetricEvent::Kind::sampled_object:
      if (!state.has_allocation_events) sampled_objects_.push_back({event.time, weight, event.type_id, origin});
      break;
    case MetricEvent::Kind::exception: add_sample(exceptions_, event.time, weight, origin, event.type); break;
  }
  state.last_active = std::max(state.last_active, event.time);
}

void Metrics::add_sample(MetricId metric, Nanos time, Weight weight, const EventOrigin& origin, std::string_view type) {
  FrameTable& frames = context_.source.frames;
  AddressStackId stack = origin.stack;
  if (stack == AddressStackId::root) stack = stacks_.child(stack, Address::of_marker(frames.marker(Marker::no_stack)));
  if (!type.empty()) stack = stacks_.child(stack, Address::of_marker(frames.marker(Marker::type, type)));
  context_.tracks.add({origin.thread, metric, time, weight, to_run_stack(stack), origin.cpu}, origin.code_changed);
}

// The stop has the length, and the start has the stack and the CPU. A wait that began before the recording has only its
// stop.
void Metrics::end_wait(const MetricEvent& stop, const EventOrigin& origin) {
  const std::optional<LockWait> wait = std::exchange(state_of(origin.thread).wait, std::nullopt);
  if (!wait && !stop.weight) return;
  const Nanos start = wait ? wait->start : stop.time - stop.weight.value_or(0);
  const Weight length = stop.weight.value_or(std::max<Nanos>(0, stop.time - start));
  EventOrigin of_start = wait ? wait->origin : origin;
  of_start.code_changed = origin.code_changed;
  add_sample(contention_, std::max<Nanos>(start, 0), length, of_start);
}

void Metrics::read_types(ByteCursor payload, ProcessId process) {
  for (TypeName& type : read_type_names(payload)) {
    if (!type.name.empty()) type_names_[{index_of(process), type.id}] = std::move(type.name);
  }
}

void Metrics::note_activity(ThreadId thread, Nanos time) {
  Nanos& last = state_of(thread).last_active;
  last = std::max(last, time);
}

void Metrics::count_cpu_sample(ThreadId thread, Nanos time) {
  constexpr std::uint32_t more_than_spinning = 50;
  std::optional<LockWait>& wait = state_of(thread).wait;
  if (wait && time > wait->start && ++wait->cpu_samples > more_than_spinning) note_activity(thread, time);
}

void Metrics::finish() {
  add_sampled_objects();
  add_open_waits();
  if (abandoned_waits_ > 0) {
    context_.diagnostics.warn(formatted("contention leaves out {} with no end event, as after a time-out",
                                        format_count(abandoned_waits_, "lock wait")));
  }
}

// Sampled objects and allocation events each account for all of a process's bytes, so the objects count only in a
// process that has none of the others. That, and the names of their types, are known only at the end.
void Metrics::add_sampled_objects() {
  const std::vector<Thread>& threads = context_.source.threads;
  std::set<ProcessId> counted;
  for (std::size_t index = 0; index < threads_.values().size(); ++index) {
    if (threads_.values()[index].has_allocation_events) counted.insert(threads[threads_.key_at(index).first].process);
  }
  for (const SampledObject& object : sampled_objects_) {
    const ProcessId process = threads[index_of(object.origin.thread)].process;
    if (counted.contains(process)) continue;
    add_sample(allocations_, object.time, object.bytes, object.origin,
               type_names_[{index_of(process), object.type_id}]);
  }
}

// A wait for a lock that never ended is what explains a hang, so it lasts until the trace's last sample. But a wait
// that times out has no end event either, so one is left out if its thread was seen to move on.
void Metrics::add_open_waits() {
  const Nanos end = context_.tracks.latest();
  for (const ThreadState& state : threads_.values()) {
    if (!state.wait || state.wait->start >= end) continue;
    if (state.last_active > state.wait->start) {
      ++abandoned_waits_;
    } else {
      add_sample(contention_, state.wait->start, end - state.wait->start, state.wait->origin);
    }
  }
}

}  // namespace t2s::clr
