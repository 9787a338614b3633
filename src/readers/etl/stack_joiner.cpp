#include "stack_joiner.hpp"

#include <algorithm>

#include "kernel_events.hpp"

namespace t2s::etl {

inline StackJoiner::Queue& StackJoiner::queue_of(std::uint32_t tid, std::uint16_t cpu) {
  const ThreadId thread = tasks_.thread(tid);
  std::vector<Queue>& queues = tid == idle_tid ? idle_queues_ : thread_queues_;
  const std::size_t index = tid == idle_tid ? cpu : index_of(thread);
  if (index >= queues.size()) queues.resize(index + 1);
  queues[index].thread = thread;
  return queues[index];
}

QueuedEvent& StackJoiner::append(std::uint32_t tid, std::uint16_t cpu, QueuedEvent::Kind kind) {
  Queue& queue = queue_of(tid, cpu);
  if (queue.events.size() == queue.drain_above)
    long_queues_.push_back(tid == idle_tid ? QueueId{true, cpu} : QueueId{false, index_of(queue.thread)});
  if (kind == QueuedEvent::Kind::runtime_event) queue.awaits_runtime_stack = true;
  return queue.events.emplace_back();
}

// The finished events are those before the first that awaits its user half, or that has a key with no definition.
std::size_t StackJoiner::count_finished(const Queue& queue, std::size_t most) const {
  for (const std::size_t index : queue.awaiting_user_half) most = std::min(most, index);
  for (std::size_t index = 0; fragments_.has_keys() && index < most; ++index) {
    const QueuedEvent& event = queue.events[index];
    if (fragments_.is_undefined(event.kernel_half) || fragments_.is_undefined(event.user_half)) return index;
  }
  return most;
}

void StackJoiner::drop_front(Queue& queue, std::size_t count) {
  queue.events.erase(queue.events.begin(), queue.events.begin() + static_cast<std::ptrdiff_t>(count));
  std::erase_if(queue.awaiting_user_half, [count](std::size_t index) { return index < count; });
  for (std::size_t& index : queue.awaiting_user_half) index -= count;
}

// A sample and a switch can share their time. Each then has stack events of its own, so the half goes to the earliest
// of them that lacks it.
QueuedEvent* StackJoiner::find_owner(Queue& queue, std::uint64_t ticks, StackHalf half) {
  QueuedEvent* found = nullptr;
  const auto recent = std::span(queue.events).last(std::min(search_window, queue.events.size()));
  for (auto event = recent.rbegin(); event != recent.rend() && event->ticks >= ticks; ++event) {
    if (event->ticks != ticks || !event->can_have_stack()) continue;
    const bool lacks_it = (half == StackHalf::user ? event->user_half : event->kernel_half) == FragmentId::none;
    if (found == nullptr || lacks_it) found = &*event;
  }
  return found;
}

// The fragment is made only if some event takes it, since many stacks belong to kinds of event that we do not read.
template <class MakeFragment>
void StackJoiner::attach(const StackOwner& owner, std::uint16_t cpu, StackHalf half, MakeFragment make_fragment) {
  Queue& queue = queue_of(owner.tid, cpu);
  tasks_.set_owner_if_unknown(queue.thread, owner.pid);
  QueuedEvent* const event = find_owner(queue, owner.ticks, half);
  if (half == StackHalf::user) {
    // A user half serves all events that await one, even if its own owner is not among them.
    if (event == nullptr && queue.awaiting_user_half.empty()) return;
    const FragmentId fragment = make_fragment();
    if (event != nullptr) event->user_half = fragment;
    for (const std::size_t index : queue.awaiting_user_half) queue.events[index].user_half = fragment;
    queue.awaiting_user_half.clear();
    return;
  }
  if (event == nullptr) return;
  // A second kernel half for one event holds the callers of the first.
  const FragmentId fragment = make_fragment();
  event->kernel_half =
      event->kernel_half == FragmentId::none ? fragment : fragments_.concatenate(fragment, event->kernel_half);
  if (half == StackHalf::kernel && !runs_only_in_kernel(owner.pid))
    queue.awaiting_user_half.push_back(static_cast<std::size_t>(event - queue.events.data()));
}

void StackJoiner::add_stack(const PreparedEvent& stack) {
  const Event& event = stack.event;
  attach(stack.owner, event.cpu, stack.half,
         [&] { return fragments_.add(event.payload, event.pointer_size, stack.content); });
}

void StackJoiner::read_key_use(const Event& event, bool is_kernel_half) {
  ByteCursor payload = event.payload;
  const StackOwner owner = StackOwner::read(payload);
  const std::uint64_t key = payload.pointer(event.pointer_size);
  attach(owner, event.cpu, is_kernel_half ? StackHalf::kernel : StackHalf::user,
         [&] { return fragments_.use_key(key, is_kernel_half); });
}

void StackJoiner::read_key_definition(const Event& event) {
  ByteCursor addresses = event.payload;
  const std::uint64_t key = addresses.pointer(event.pointer_size);
  fragments_.define_key(key, addresses, event.pointer_size);
}

void StackJoiner::add_runtime_stack(std::uint32_t tid, ByteCursor addresses, std::size_t pointer_size) {
  Queue& queue = queue_of(tid, 0);
  if (!std::exchange(queue.awaits_runtime_stack, false)) return;
  // Samples and switches may fall between the event and its stack.
  const auto recent = std::span(queue.events).last(std::min(search_window, queue.events.size()));
  const auto owner = std::find_if(recent.rbegin(), recent.rend(), [](const QueuedEvent& event) {
    return event.kind == QueuedEvent::Kind::runtime_event;
  });
  if (owner != recent.rend() && addresses.left() >= pointer_size)
    owner->user_half = fragments_.add(addresses, pointer_size, fingerprint_of(addresses.rest()));
}

void StackJoiner::note_other_runtime_event(std::uint32_t tid) { queue_of(tid, 0).awaits_runtime_stack = false; }

}  // namespace t2s::etl
