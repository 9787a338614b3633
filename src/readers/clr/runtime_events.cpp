#include "runtime_events.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "method_name.hpp"

namespace t2s::clr {
namespace {

namespace activity_event {
constexpr std::uint32_t pool_thread_starts = 50;
constexpr std::uint32_t pool_adjustment = 55;
constexpr std::uint32_t pool_thread_waits = 57;
constexpr std::uint32_t method_load_unnamed = 141;
constexpr std::uint32_t compilation_starts = 145;
constexpr std::uint32_t handle_wait_starts = 301;
constexpr std::uint32_t handle_wait_ends = 302;
}  // namespace activity_event

// The event that ends a compilation starts with the method's id too.
namespace compilation_layout {
constexpr std::size_t method_id = 0;  // u64
constexpr std::size_t names = 24;     // three strings: the type, the method and the signature
}  // namespace compilation_layout

namespace adjustment_layout {
constexpr std::size_t threads = 8;  // u32
constexpr std::size_t reason = 12;  // u32
}  // namespace adjustment_layout

// From version 2, of .NET 8: a pointer for the lock, one for its object, and the owner's tid as a u64.
namespace contention_start_layout {
constexpr std::size_t lock = 3;
}

// Both events for allocations have a u32 that says which heap it was.
namespace heap_layout {
constexpr std::size_t of_tick = 4;
constexpr std::size_t of_sample = 0;
}  // namespace heap_layout

bool is_compilation_event(std::uint32_t id) {
  return id == activity_event::compilation_starts || id == activity_event::method_load_unnamed ||
         id == runtime_event::method_load;
}

// What an event proves to have been recorded, for those that only the model has a use for.
std::optional<EventKind> kind_proven_by(std::uint32_t id) {
  switch (id) {
    case activity_event::pool_thread_starts:
    case activity_event::pool_thread_waits:
    case activity_event::pool_adjustment: return EventKind::pool;
    case runtime_event::contention_start:
    case runtime_event::contention_stop: return EventKind::locks;
    case activity_event::handle_wait_starts:
    case activity_event::handle_wait_ends: return EventKind::handle_waits;
    case runtime_event::exception_thrown: return EventKind::exceptions;
    case runtime_event::allocation_tick:
    case runtime_event::allocation_sampled: return EventKind::allocations;
    default: return std::nullopt;
  }
}

PoolAdjustment read_adjustment(const Event& event, ThreadId thread) {
  constexpr std::uint32_t starvation = 6;
  constexpr std::uint32_t cooperative_blocking = 8;
  PoolAdjustment adjustment{thread, event.time, event.payload.at(adjustment_layout::threads).u32()};
  const std::uint32_t reason = event.payload.at(adjustment_layout::reason).u32();
  if (reason == starvation) adjustment.reason = PoolAdjustment::Reason::starvation;
  if (reason == cooperative_blocking) adjustment.reason = PoolAdjustment::Reason::blocking;
  return adjustment;
}

LockWait read_lock_wait(const Event& event, ThreadId thread) {
  LockWait wait{thread, event.time};
  if (event.payload.left() < contention_start_layout::lock + 2 * event.pointer_size + sizeof(std::uint64_t))
    return wait;
  ByteCursor fields = event.payload.at(contention_start_layout::lock);
  wait.lock = fields.pointer(event.pointer_size);
  fields.pointer(event.pointer_size);  // the object
  wait.owner_tid = static_cast<std::int64_t>(fields.u64());
  return wait;
}

bool is_large_allocation(const Event& event) {
  constexpr std::uint32_t large_object_heap = 1;
  const bool is_tick = event.id == runtime_event::allocation_tick;
  const std::size_t offset = is_tick ? heap_layout::of_tick : heap_layout::of_sample;
  return event.payload.left() >= offset + sizeof(std::uint32_t) && event.payload.at(offset).u32() == large_object_heap;
}

}  // namespace

RuntimeEvents::RuntimeEvents(ReadContext& context, AddressStacks& stacks)
    : source_(context.source),
      events_(context.options.needs.events ? &context.source.events : nullptr),
      leaves_(context.options.needs.readable ? std::make_optional<RuntimeLeaves>(context.source, stacks)
                                             : std::nullopt),
      collections_(events_, leaves_ ? &*leaves_ : nullptr) {}

bool RuntimeEvents::wants(Provider provider, std::uint32_t id) const {
  if (provider != Provider::runtime || !is_needed()) return false;
  return CollectionTracker::wants(id) || is_compilation_event(id) || (events_ != nullptr && kind_proven_by(id));
}

RuntimeEvents::ThreadState& RuntimeEvents::state_of(ThreadId thread) {
  if (index_of(thread) >= threads_.size()) threads_.resize(index_of(thread) + std::size_t{1});
  return threads_[index_of(thread)];
}

void RuntimeEvents::read(const Event& event, ThreadId thread) {
  if (CollectionTracker::wants(event.id)) {
    if (events_ != nullptr) events_->set_recorded(EventKind::gc);
    state_of(thread).collects = true;
    collections_.read(event, source_.threads[index_of(thread)].process, thread);
  } else if (event.id == activity_event::compilation_starts) {
    start_compilation(event, thread);
  } else if (is_compilation_event(event.id)) {
    end_compilation(event, thread);
  } else {
    read_for_model(event, thread);
  }
}

void RuntimeEvents::note_loss(ThreadId thread) {
  ThreadState& state = state_of(thread);
  if (state.collects) collections_.note_loss();
  state.compiling.clear();
  state.lock_wait.reset();
  state.handle_wait.reset();
}

void RuntimeEvents::start_compilation(const Event& event, ThreadId thread) {
  // A compilation that fails has no end. Real ones nest only a few deep, so the oldest of many is one of those.
  constexpr std::size_t most_open = 16;
  OpenCompilation open{event.payload.at(compilation_layout::method_id).u64(), {thread, event.time}};
  if (events_ != nullptr) {
    ByteCursor names = event.payload.at(compilation_layout::names);
    std::string name;
    read_method_name(names, name);
    open.compilation.name = events_->texts.intern(name);
    events_->set_recorded(EventKind::jit);
  }
  std::vector<OpenCompilation>& compiling = state_of(thread).compiling;
  if (compiling.size() == most_open) compiling.erase(compiling.begin());
  compiling.push_back(open);
}

void RuntimeEvents::end_compilation(const Event& event, ThreadId thread) {
  const std::uint64_t method = event.payload.at(compilation_layout::method_id).u64();
  std::vector<OpenCompilation>& compiling = state_of(thread).compiling;
  const auto open = std::find_if(compiling.rbegin(), compiling.rend(),
                                 [method](const OpenCompilation& other) { return other.method == method; });
  if (open == compiling.rend()) return;
  Compilation compilation = open->compilation;
  compiling.erase(std::prev(open.base()), compiling.end());
  compilation.duration = std::max<Nanos>(0, event.time - compilation.start);
  if (events_ != nullptr) events_->compilations.push_back(compilation);
  if (leaves_) leaves_->add_compiling(thread, compilation.start, compilation.start + compilation.duration);
}

void RuntimeEvents::read_for_model(const Event& event, ThreadId thread) {
  const std::optional<EventKind> kind = kind_proven_by(event.id);
  if (events_ == nullptr || !kind) return;
  events_->set_recorded(*kind);
  switch (event.id) {
    case activity_event::pool_adjustment: events_->pool_adjustments.push_back(read_adjustment(event, thread)); break;
    case runtime_event::contention_start: state_of(thread).lock_wait = read_lock_wait(event, thread); break;
    case runtime_event::contention_stop: end_lock_wait(event, thread); break;
    case activity_event::handle_wait_starts: state_of(thread).handle_wait = event.time; break;
    case activity_event::handle_wait_ends:
      if (const std::optional<Nanos> start = std::exchange(state_of(thread).handle_wait, std::nullopt))
        events_->handle_waits.push_back({thread, *start, std::max<Nanos>(0, event.time - *start)});
      break;
    case runtime_event::allocation_tick:
    case runtime_event::allocation_sampled:
      if (is_large_allocation(event)) events_->large_allocations.push_back({thread, event.time});
      break;
    default: break;
  }
}

void RuntimeEvents::end_lock_wait(const Event& event, ThreadId thread) {
  std::optional<LockWait> wait = std::exchange(state_of(thread).lock_wait, std::nullopt);
  if (!wait) return;
  wait->duration = std::max<Nanos>(0, event.time - wait->start);
  events_->lock_waits.push_back(*wait);
}

std::span<const Sample> RuntimeEvents::pieces_of(const Sample& sample, bool in_managed_code) {
  if (events_ != nullptr && in_managed_code && sample.time) {
    std::vector<ManagedTime>& times = events_->managed_times;
    std::optional<std::size_t>& last = state_of(sample.thread).last_managed_time;
    if (!last || times[*last].start + times[*last].duration != *sample.time) {
      last = times.size();
      times.push_back({sample.thread, *sample.time, 0});
    }
    times[*last].duration += sample.weight;
  }
  return leaves_ ? leaves_->pieces_of(sample, in_managed_code) : std::span(&sample, 1);
}

}  // namespace t2s::clr
