#include "stack_joiner.hpp"

#include <algorithm>
#include <utility>

#include "kernel_events.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::etl {
namespace {

bool ends_in_kernel(ByteCursor addresses, std::size_t pointer_size) {
  const std::size_t last = (addresses.left() & ~(pointer_size - 1)) - pointer_size;
  return is_kernel_address(addresses.at(last).pointer(pointer_size), pointer_size);
}

}  // namespace

inline StackJoiner::Owner StackJoiner::read_owner(ByteCursor& payload) {
  return {payload.u64(), payload.u32(), payload.u32()};
}

inline StackJoiner::ThreadState& StackJoiner::state_of(std::uint32_t tid, std::uint16_t cpu) {
  const ThreadId thread = tasks_.thread(tid);
  std::vector<ThreadState>& states = tid == 0 ? idle_threads_ : threads_;
  const std::size_t place = tid == 0 ? cpu : index_of(thread);
  if (place >= states.size()) states.resize(place + 1);
  states[place].thread = thread;
  return states[place];
}

void StackJoiner::add(const Moment& moment, std::uint32_t tid) {
  ThreadState& state = state_of(tid, moment.cpu);
  if (state.moments.size() >= state.next_release) release_whole(state);
  if (moment.kind == Moment::Kind::measure) state.measure_came_last = true;
  state.moments.push_back(moment);
}

void StackJoiner::release_whole(ThreadState& state) {
  std::size_t most = state.moments.size() - reach;
  for (const std::size_t place : state.awaiting_user_half) most = std::min(most, place);
  std::size_t count = 0;
  while (count < most && !lacks_keyed_half(state.moments[count])) ++count;
  if (count > 0 && release_(state.thread, std::span(state.moments).first(count))) {
    state.moments.erase(state.moments.begin(), state.moments.begin() + static_cast<std::ptrdiff_t>(count));
    for (std::size_t& place : state.awaiting_user_half) place -= count;
  }
  state.next_release = 2 * state.moments.size();
}

std::uint32_t StackJoiner::new_piece(JoinedStack stack) {
  pieces_.push_back(stack);
  return static_cast<std::uint32_t>(pieces_.size() - 1);
}

JoinedStack StackJoiner::stack_at(ByteCursor addresses, std::size_t pointer_size) {
  if (addresses.left() < pointer_size) return {};
  return {stacks_.extend(StackId::root, addresses, pointer_size, Site::Role::return_address),
          addresses.pointer(pointer_size)};
}

std::uint32_t StackJoiner::piece_of(ByteCursor addresses, std::size_t pointer_size, PairKey fingerprint) {
  return spelled_pieces_.find_or_make(fingerprint, [&] { return new_piece(stack_at(addresses, pointer_size)); });
}

JoinedStack StackJoiner::join(JoinedStack outer, JoinedStack inner) {
  if (outer.stack == StackId::root || inner.stack == StackId::root) return inner.stack == StackId::root ? outer : inner;
  return {joined_.find_or_make({index_of(outer.stack), index_of(inner.stack)},
                               [&] { return stacks_.join(outer.stack, inner.stack); }),
          inner.leaf};
}

std::uint32_t StackJoiner::compose(std::uint32_t outer, std::uint32_t inner) {
  if (pieces_[outer].stack != StackId::root && pieces_[inner].stack != StackId::root)
    return new_piece(join(pieces_[outer], pieces_[inner]));
  return composites_.emplace_back(Composite{new_piece(), outer, inner}).piece;
}

// A sample and a switch can share their time, and then each gets a half of its own.
Moment* StackJoiner::find_owner(ThreadState& state, std::uint64_t ticks, Half half) {
  Moment* found = nullptr;
  const auto recent = std::span(state.moments).last(std::min(reach, state.moments.size()));
  for (auto moment = recent.rbegin(); moment != recent.rend() && moment->ticks >= ticks; ++moment) {
    if (moment->ticks != ticks || moment->kind == Moment::Kind::switch_out || moment->kind == Moment::Kind::thread_exit)
      continue;
    if (found == nullptr || (half == Half::user ? moment->user_piece : moment->kernel_piece) == 0) found = &*moment;
  }
  return found;
}

template <class MakePiece>
void StackJoiner::attach(const Owner& owner, std::uint16_t cpu, Half half, MakePiece make_piece) {
  ThreadState& state = state_of(owner.tid, cpu);
  tasks_.settle_owner(state.thread, owner.pid);
  Moment* const moment = find_owner(state, owner.ticks, half);
  if (half == Half::user) {
    // It serves all that wait, even if its own event is of a kind that we do not keep.
    if (moment == nullptr && state.awaiting_user_half.empty()) return;
    const std::uint32_t piece = make_piece();
    if (moment != nullptr) moment->user_piece = piece;
    for (const std::size_t place : state.awaiting_user_half) state.moments[place].user_piece = piece;
    state.awaiting_user_half.clear();
    return;
  }
  if (moment == nullptr) return;
  const std::uint32_t piece = make_piece();
  moment->kernel_piece = moment->kernel_piece == 0 ? piece : compose(piece, moment->kernel_piece);
  constexpr std::uint32_t system_pid = 4;
  if (half == Half::kernel && owner.pid != 0 && owner.pid != system_pid)
    state.awaiting_user_half.push_back(static_cast<std::size_t>(moment - state.moments.data()));
}

PairKey StackJoiner::fingerprint_piece(const Event& event) {
  if (event.source != Source::kernel || event.id != stack_piece || event.payload.left() < sizeof(Owner)) return {};
  return fingerprint_of(event.payload.at(sizeof(Owner)).rest());
}

void StackJoiner::read_piece(const Event& event, PairKey fingerprint) {
  ByteCursor addresses = event.payload;
  const Owner owner = read_owner(addresses);
  const std::size_t size = event.pointer_size;
  if (addresses.left() < size) return;
  Half half = Half::kernel;
  if (!ends_in_kernel(addresses, size))
    half = is_kernel_address(addresses.at(0).pointer(size), size) ? Half::whole : Half::user;
  attach(owner, event.cpu, half, [&] { return piece_of(addresses, size, fingerprint); });
}

// A use means the next definition of its key.
void StackJoiner::read_key_use(const Event& event, bool is_kernel_half) {
  ByteCursor payload = event.payload;
  const Owner owner = read_owner(payload);
  const std::uint64_t key = payload.pointer(event.pointer_size);
  attach(owner, event.cpu, is_kernel_half ? Half::kernel : Half::user, [&] {
    std::uint32_t& open = open_keys_[{key, is_kernel_half ? 1U : 0U}];
    return open != 0 ? open : open = new_piece();
  });
}

void StackJoiner::read_key_definition(const Event& event) {
  ByteCursor addresses = event.payload;
  const std::uint64_t key = addresses.pointer(event.pointer_size);
  if (addresses.left() < event.pointer_size) return;
  const std::uint32_t open =
      std::exchange(open_keys_[{key, ends_in_kernel(addresses, event.pointer_size) ? 1U : 0U}], 0);
  if (open != 0) pieces_[open] = stack_at(addresses, event.pointer_size);
}

void StackJoiner::give_to_last_measure(std::uint32_t tid, ByteCursor addresses, std::size_t pointer_size) {
  ThreadState& state = state_of(tid, 0);
  if (!std::exchange(state.measure_came_last, false)) return;
  // Samples and switches may fall between the event and its stack.
  const auto recent = std::span(state.moments).last(std::min(reach, state.moments.size()));
  const auto measure = std::find_if(recent.rbegin(), recent.rend(),
                                    [](const Moment& moment) { return moment.kind == Moment::Kind::measure; });
  if (measure != recent.rend() && addresses.left() >= pointer_size)
    measure->user_piece = piece_of(addresses, pointer_size, fingerprint_of(addresses.rest()));
}

void StackJoiner::note_other_runtime_event(std::uint32_t tid) { state_of(tid, 0).measure_came_last = false; }

void StackJoiner::finish() {
  spelled_pieces_ = {};
  for (const Composite& parts : composites_) pieces_[parts.piece] = join(pieces_[parts.outer], pieces_[parts.inner]);
  for (std::vector<ThreadState>* states : {&idle_threads_, &threads_}) {
    for (ThreadState& state : *states) {
      const std::vector<Moment> moments = std::move(state.moments);
      if (!moments.empty()) release_(state.thread, moments);
    }
  }
}

JoinedStack StackJoiner::stack_of(const Moment& moment) {
  return join(pieces_[moment.user_piece], pieces_[moment.kernel_piece]);
}

bool StackJoiner::lacks_keyed_half(const Moment& moment) const {
  const auto is_undefined = [this](std::uint32_t piece) { return piece != 0 && pieces_[piece].stack == StackId::root; };
  return is_undefined(moment.kernel_piece) || is_undefined(moment.user_piece);
}

}  // namespace t2s::etl
