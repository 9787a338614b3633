#include "stack_joiner.hpp"

#include <utility>

namespace t2s::etl {
namespace {

bool ends_in_kernel(const ByteCursor& addresses, std::size_t pointer_size) {
  const std::size_t last = (addresses.left() / pointer_size - 1) * pointer_size;
  return is_kernel_address(addresses.at(last).pointer(pointer_size), pointer_size);
}

}  // namespace

StackJoiner::Owner StackJoiner::read_owner(ByteCursor& payload) {
  return {payload.u64(), payload.u32(), payload.u32()};
}

StackJoiner::ThreadState& StackJoiner::state_of(ThreadId thread, std::uint32_t tid, std::uint16_t cpu) {
  // The idle threads share an id and fire on the same tick.
  if (tid == 0) return idle_threads_[{cpu, 0}];
  if (index_of(thread) >= threads_.size()) threads_.resize(index_of(thread) + std::size_t{1});
  return threads_[index_of(thread)];
}

void StackJoiner::add(Moment moment, std::uint32_t tid) {
  moment.thread = tasks_.thread(tid);
  if (moment.kind != Moment::Kind::switch_out && moment.kind != Moment::Kind::thread_exit) {
    moment.previous =
        std::exchange(state_of(moment.thread, tid, moment.cpu).last, static_cast<std::uint32_t>(moments_.size() + 1));
  }
  moments_.push_back(moment);
}

std::uint32_t StackJoiner::new_piece() {
  pieces_.push_back(StackId::root);
  return static_cast<std::uint32_t>(pieces_.size() - 1);
}

std::uint32_t StackJoiner::piece_of(ByteCursor addresses, std::size_t pointer_size) {
  const std::uint32_t id = spelled_pieces_.intern(addresses.rest());
  if (id == spelled_places_.size()) {
    spelled_places_.push_back(new_piece());
    pieces_.back() = stacks_.extend(StackId::root, addresses, pointer_size, Site::Role::return_address);
  }
  return spelled_places_[id];
}

// Counted from 1. A sample and a switch can share their time, and then each gets a half of its own.
std::uint32_t StackJoiner::find_owner(const ThreadState& state, std::uint64_t ticks, Half half) const {
  constexpr int most_steps = 256;
  std::uint32_t found = 0;
  std::uint32_t place = state.last;
  for (int step = 0; step < most_steps && place != 0 && moments_[place - 1].ticks >= ticks; ++step) {
    const Moment& moment = moments_[place - 1];
    const bool lacks_half = (half == Half::user ? moment.user_piece : moment.kernel_piece) == 0;
    if (moment.ticks == ticks && (found == 0 || lacks_half)) found = place;
    place = moment.previous;
  }
  return found;
}

template <class MakePiece>
void StackJoiner::attach(const Owner& owner, std::uint16_t cpu, Half half, MakePiece make_piece) {
  const ThreadId thread = tasks_.thread(owner.tid);
  tasks_.settle_owner(thread, owner.pid);
  ThreadState& state = state_of(thread, owner.tid, cpu);
  const std::uint32_t place = find_owner(state, owner.ticks, half);
  if (half == Half::user) {
    // It serves all that wait, even if its own event is of a kind that we do not keep.
    if (place != 0) state.awaiting_user_half.push_back(place);
    const std::uint32_t piece = state.awaiting_user_half.empty() ? 0 : make_piece();
    for (const std::uint32_t waiting : state.awaiting_user_half) moments_[waiting - 1].user_piece = piece;
    state.awaiting_user_half.clear();
    return;
  }
  if (place == 0) return;
  Moment& moment = moments_[place - 1];
  std::uint32_t piece = make_piece();
  if (moment.kernel_piece != 0) {
    composites_.push_back({new_piece(), piece, moment.kernel_piece});
    piece = composites_.back().piece;
  }
  moment.kernel_piece = piece;
  constexpr std::uint32_t system_pid = 4;
  if (half == Half::kernel && owner.pid != 0 && owner.pid != system_pid) state.awaiting_user_half.push_back(place);
}

void StackJoiner::read_piece(const Event& event) {
  ByteCursor addresses = event.payload;
  const Owner owner = read_owner(addresses);
  const std::size_t size = event.pointer_size;
  if (addresses.left() < size) return;
  Half half = Half::kernel;
  if (!ends_in_kernel(addresses, size))
    half = is_kernel_address(addresses.at(0).pointer(size), size) ? Half::whole : Half::user;
  attach(owner, event.cpu, half, [&] { return piece_of(addresses, size); });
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
  if (open != 0)
    pieces_[open] = stacks_.extend(StackId::root, addresses, event.pointer_size, Site::Role::return_address);
}

void StackJoiner::give_to_last_measure(std::uint32_t tid, ByteCursor addresses, std::size_t pointer_size) {
  // A sample or two may fall between the event and its stack.
  std::uint32_t place = state_of(tasks_.thread(tid), tid, 0).last;
  for (int step = 0; step < 4 && place != 0; ++step, place = moments_[place - 1].previous) {
    Moment& moment = moments_[place - 1];
    if (moment.kind != Moment::Kind::measure) continue;
    if (moment.user_piece == 0) moment.user_piece = piece_of(addresses, pointer_size);
    return;
  }
}

void StackJoiner::finish() {
  spelled_pieces_ = {};
  for (const Composite& parts : composites_)
    pieces_[parts.piece] = stacks_.join(pieces_[parts.outer], pieces_[parts.inner]);
}

StackId StackJoiner::stack_of(const Moment& moment) {
  const StackId kernel = pieces_[moment.kernel_piece];
  const StackId user = pieces_[moment.user_piece];
  if (kernel == StackId::root || user == StackId::root) return kernel == StackId::root ? user : kernel;
  return joined_.find_or_make({index_of(user), index_of(kernel)}, [&] { return stacks_.join(user, kernel); });
}

bool StackJoiner::lacks_keyed_half(const Moment& moment) const {
  const auto is_undefined = [this](std::uint32_t piece) { return piece != 0 && pieces_[piece] == StackId::root; };
  return is_undefined(moment.kernel_piece) || is_undefined(moment.user_piece);
}

}  // namespace t2s::etl
