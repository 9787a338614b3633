#include "collection_tracker.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace t2s::clr {
namespace {

namespace gc_event {
constexpr std::uint32_t start = 1;
constexpr std::uint32_t end = 2;
constexpr std::uint32_t restart_ends = 3;
constexpr std::uint32_t restart_begins = 7;
constexpr std::uint32_t suspend_ends = 8;
constexpr std::uint32_t suspend_begins = 9;
// Each thread of a server's collector logs one of these. The first is that of .NET Framework 4.5 and before.
constexpr std::uint32_t marked_stack_roots = 25;
constexpr std::uint32_t marked_roots = 202;
}  // namespace gc_event

// Version 0, of .NET Framework 3.5 and before, has only the number and the reason.
namespace gc_start_layout {
constexpr std::size_t number = 0;      // u32
constexpr std::size_t old_reason = 4;  // u32
constexpr std::size_t generation = 4;  // u32
constexpr std::size_t reason = 8;      // u32
constexpr std::size_t type = 12;       // u32
}  // namespace gc_start_layout

// The numbers are those of gc_reason in the runtime's gc.h.
GcReason gc_reason_of(std::uint32_t number) {
  enum Number : std::uint8_t {
    small_allocation = 0,
    induced = 1,
    low_memory = 2,
    large_allocation = 4,
    small_heap_full = 5,
    large_heap_full = 6,
    induced_not_forced = 7,
    low_memory_blocking = 9,
    induced_compacting = 10,
    low_memory_of_host = 11,
    induced_aggressive = 17,
  };
  switch (number) {
    case small_allocation:
    case small_heap_full: return GcReason::small_allocation;
    case large_allocation:
    case large_heap_full: return GcReason::large_allocation;
    case induced:
    case induced_not_forced:
    case induced_compacting:
    case induced_aggressive: return GcReason::induced;
    case low_memory:
    case low_memory_blocking:
    case low_memory_of_host: return GcReason::low_memory;
    default: return GcReason::other;
  }
}

Collection read_collection(const Event& event, ThreadId thread) {
  constexpr std::uint32_t oldest_generation = 2;
  constexpr std::uint32_t background_type = 1;
  const ByteCursor payload = event.payload;
  Collection collection{thread, event.time, 0, payload.at(gc_start_layout::number).u32()};
  if (payload.left() <= gc_start_layout::type) {
    collection.reason = gc_reason_of(payload.at(gc_start_layout::old_reason).u32());
    return collection;
  }
  collection.generation =
      static_cast<std::uint8_t>(std::min(payload.at(gc_start_layout::generation).u32(), oldest_generation));
  collection.reason = gc_reason_of(payload.at(gc_start_layout::reason).u32());
  collection.background = payload.at(gc_start_layout::type).u32() == background_type;
  return collection;
}

// The reason is a u32, or a u16 in version 0.
bool suspends_for_collection(ByteCursor payload) {
  constexpr std::uint16_t for_collection = 1;
  constexpr std::uint16_t for_background_phase = 6;
  const std::uint16_t reason = payload.u16();
  return reason == for_collection || reason == for_background_phase;
}

}  // namespace

bool CollectionTracker::wants(std::uint32_t id) {
  constexpr std::array ids{gc_event::start,
                           gc_event::end,
                           gc_event::restart_ends,
                           gc_event::restart_begins,
                           gc_event::suspend_ends,
                           gc_event::suspend_begins,
                           gc_event::marked_stack_roots,
                           gc_event::marked_roots};
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

void CollectionTracker::read(const Event& event, ProcessId process, ThreadId thread) {
  Step step{event.time, process, thread, event.id};
  if (event.id == gc_event::start) step.collection = read_collection(event, thread);
  if (event.id == gc_event::end) step.collection.number = ByteCursor(event.payload).u32();
  if (event.id == gc_event::suspend_begins) step.for_collection = suspends_for_collection(event.payload);
  step.follows_loss = std::exchange(lost_, false);
  steps_.push_back(step);
}

void CollectionTracker::flush() {
  const auto earlier = [](const Step& a, const Step& b) { return a.time < b.time; };
  if (!std::is_sorted(steps_.begin(), steps_.end(), earlier)) std::stable_sort(steps_.begin(), steps_.end(), earlier);
  for (const Step& step : steps_) take(step);
  steps_.clear();
}

void CollectionTracker::take(const Step& step) {
  ProcessState& state = processes_[step.process];
  if (step.follows_loss) {
    state.suspending.clear();
    state.paused.reset();
    state.restarting.clear();
  }
  switch (step.id) {
    case gc_event::suspend_begins:
      state.suspending.erase(step.thread);
      state.restarting.erase(step.thread);
      if (step.for_collection) state.suspending[step.thread] = step.time;
      break;
    case gc_event::suspend_ends:
      state.paused.reset();
      if (const auto began = state.suspending.extract(step.thread))
        state.paused = OpenPause{{step.thread, began.mapped(), 0, 0}, {step.thread}};
      break;
    case gc_event::start: start_collection(step, state); break;
    case gc_event::end: end_collection(step, state); break;
    case gc_event::restart_begins:
      if (state.paused) state.restarting[step.thread] = std::move(*state.paused);
      state.paused.reset();
      break;
    case gc_event::restart_ends: end_pause(step, state); break;
    default:
      if (state.paused && state.paused->collectors.back() != step.thread)
        state.paused->collectors.push_back(step.thread);
  }
}

// A background collection may begin with one of the young generations, in the same pause. That is the first one's.
void CollectionTracker::start_collection(const Step& step, ProcessState& state) {
  if (state.paused && state.paused->pause.collection == 0) state.paused->pause.collection = step.collection.number;
  if (step.collection.background) state.background = step.collection.number;
  if (events_ == nullptr) return;
  // .NET Framework 4.5.2 logs each start twice, in two versions of the event.
  if (state.running.try_emplace(step.collection.number, events_->collections.size()).second)
    events_->collections.push_back(step.collection);
}

void CollectionTracker::end_collection(const Step& step, ProcessState& state) {
  if (const auto index = state.running.extract(step.collection.number)) {
    Collection& collection = events_->collections[index.mapped()];
    collection.duration = std::max<Nanos>(0, step.time - collection.start);
  }
}

void CollectionTracker::end_pause(const Step& step, ProcessState& state) {
  auto open = state.restarting.extract(step.thread);
  if (!open) return;
  Pause& pause = open.mapped().pause;
  // The next suspension can begin before this restart is logged as over, and no time may count twice.
  pause.start = std::max(pause.start, state.last_pause_end);
  if (step.time < pause.start) return;
  pause.duration = step.time - pause.start;
  state.last_pause_end = step.time;
  if (pause.collection == 0) pause.collection = state.background;
  if (events_ != nullptr) events_->pauses.push_back(pause);
  if (leaves_ == nullptr) return;
  leaves_->add_pause(step.process, pause.start, step.time);
  for (const ThreadId thread : open.mapped().collectors) leaves_->add_collecting(thread, pause.start, step.time);
}

}  // namespace t2s::clr
