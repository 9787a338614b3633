// Gives events their stacks. A stack is logged after its event, in a kernel half and a user half that arrive apart,
// and either half may be a key whose frames come later still, under a number that gets reused. So events are kept as
// small records until the end of the trace.
#pragma once

#include <deque>
#include <vector>

#include "event.hpp"
#include "task_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::etl {

struct Moment {
  enum class Kind : std::uint8_t { sample, switch_in, switch_out, thread_exit, measure };

  std::uint64_t ticks = 0;
  std::uint64_t value = 0;  // a sample's address, or a measure's place in its list
  ThreadId thread{};
  std::uint16_t cpu = 0;
  Kind kind = Kind::sample;
  // Places in the joiner's list of pieces; 0 is none.
  std::uint32_t kernel_piece = 0;
  std::uint32_t user_piece = 0;
  std::uint32_t previous = 0;  // its thread's moment before, counted from 1
};

class StackJoiner {
 public:
  StackJoiner(AddressStacks& stacks, TaskTable& tasks) : stacks_(stacks), tasks_(tasks) {}

  void add(Moment moment, std::uint32_t tid);
  void read_piece(const Event& event);
  void read_key_use(const Event& event, bool is_kernel_half);
  void read_key_definition(const Event& event);
  // The runtime logs its own stacks in or right after its events.
  void give_to_last_measure(std::uint32_t tid, ByteCursor addresses, std::size_t pointer_size);

  // Call once, before the two below.
  void finish();
  [[nodiscard]] const std::deque<Moment>& moments() const { return moments_; }
  // The root for a moment with no frames at all.
  StackId stack_of(const Moment& moment);
  [[nodiscard]] bool lacks_keyed_half(const Moment& moment) const;

 private:
  enum class Half : std::uint8_t { kernel, user, whole };
  struct ThreadState {
    std::uint32_t last = 0;
    // A user half is logged once for all events of one stay in the kernel.
    std::vector<std::uint32_t> awaiting_user_half;
  };
  struct Owner {
    std::uint64_t ticks;
    std::uint32_t pid;
    std::uint32_t tid;
  };
  struct Composite {
    std::uint32_t piece;
    std::uint32_t outer;
    std::uint32_t inner;
  };

  static Owner read_owner(ByteCursor& payload);
  ThreadState& state_of(ThreadId thread, std::uint32_t tid, std::uint16_t cpu);
  std::uint32_t piece_of(ByteCursor addresses, std::size_t pointer_size);
  std::uint32_t new_piece();
  std::uint32_t find_owner(const ThreadState& state, std::uint64_t ticks, Half half) const;
  template <class MakePiece>
  void attach(const Owner& owner, std::uint16_t cpu, Half half, MakePiece make_piece);

  AddressStacks& stacks_;
  TaskTable& tasks_;
  std::deque<Moment> moments_;
  std::vector<ThreadState> threads_;
  PairMap<ThreadState> idle_threads_;
  std::vector<StackId> pieces_{StackId::root};
  TextTable spelled_pieces_;
  std::vector<std::uint32_t> spelled_places_;
  PairMap<std::uint32_t> open_keys_;  // by key and half
  std::vector<Composite> composites_;
  PairMap<StackId> joined_;
};

}  // namespace t2s::etl
