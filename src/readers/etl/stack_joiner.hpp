// Gives events their stacks. A stack is logged after its event, in a kernel half and a user half that arrive apart,
// and either half may be a key whose frames come later still, under a number that gets reused. So each thread's events
// are kept as small records until their stacks are whole, which with keys may be at the end of the trace.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "event.hpp"
#include "task_table.hpp"
#include "text_ids.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::etl {

struct Moment {
  enum class Kind : std::uint8_t { sample, switch_in, switch_out, thread_exit, measure };

  std::uint64_t ticks = 0;
  std::uint64_t value = 0;  // a sample's address, or a measure's place in its list
  std::uint16_t cpu = 0;
  Kind kind = Kind::sample;
  // Places in the joiner's list of pieces; 0 is none.
  std::uint32_t kernel_piece = 0;
  std::uint32_t user_piece = 0;
};

struct JoinedStack {
  StackId stack = StackId::root;  // the root for a moment with no frames at all
  std::uint64_t leaf = 0;
};

class StackJoiner {
 public:
  // Takes moments of one thread, in the order of time, or returns false to leave them for later.
  using Release = std::function<bool(ThreadId thread, std::span<const Moment> moments)>;
  StackJoiner(AddressStacks& stacks, TaskTable& tasks, Release release)
      : stacks_(stacks), tasks_(tasks), release_(std::move(release)) {}

  void add(const Moment& moment, std::uint32_t tid);
  // What can be done for a stack event ahead of its turn, the first on any thread. Other events give zeros.
  static PairKey fingerprint_piece(const Event& event);
  void prefetch_piece(PairKey fingerprint) const { spelled_pieces_.prefetch_slot(fingerprint); }
  void read_piece(const Event& event, PairKey fingerprint);
  void read_key_use(const Event& event, bool is_kernel_half);
  void read_key_definition(const Event& event);
  // The runtime logs its own stacks in or right after its events.
  void give_to_last_measure(std::uint32_t tid, ByteCursor addresses, std::size_t pointer_size);
  void note_other_runtime_event(std::uint32_t tid);
  // Releases all that is left.
  void finish();

  void prefetch_stack_of(const Moment& moment) const { prefetch(&pieces_[moment.user_piece]); }
  JoinedStack stack_of(const Moment& moment);
  [[nodiscard]] bool lacks_keyed_half(const Moment& moment) const;

 private:
  enum class Half : std::uint8_t { kernel, user, whole };
  // A stack finds its event only among this many of the thread's latest.
  static constexpr std::size_t reach = 256;

  struct ThreadState {
    ThreadId thread{};
    std::vector<Moment> moments;
    // Places in `moments`. A user half is logged once for all events of one stay in the kernel.
    std::vector<std::size_t> awaiting_user_half;
    bool measure_came_last = false;  // of the runtime's events
    std::size_t next_release = 2 * reach;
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
  ThreadState& state_of(std::uint32_t tid, std::uint16_t cpu);
  void release_whole(ThreadState& state);
  JoinedStack stack_at(ByteCursor addresses, std::size_t pointer_size);
  std::uint32_t piece_of(ByteCursor addresses, std::size_t pointer_size, PairKey fingerprint);
  std::uint32_t new_piece(JoinedStack stack = {});
  std::uint32_t compose(std::uint32_t outer, std::uint32_t inner);
  JoinedStack join(JoinedStack outer, JoinedStack inner);
  static Moment* find_owner(ThreadState& state, std::uint64_t ticks, Half half);
  template <class MakePiece>
  void attach(const Owner& owner, std::uint16_t cpu, Half half, MakePiece make_piece);

  AddressStacks& stacks_;
  TaskTable& tasks_;
  Release release_;
  std::vector<ThreadState> threads_;
  // The idle threads share an id and fire on the same tick, so they are told apart by their CPU.
  std::vector<ThreadState> idle_threads_;
  std::vector<JoinedStack> pieces_{JoinedStack{}};
  TextIds spelled_pieces_;
  PairMap<std::uint32_t> open_keys_;   // by key and half
  std::vector<Composite> composites_;  // those that wait for a key
  PairMap<StackId> joined_;
};

}  // namespace t2s::etl
