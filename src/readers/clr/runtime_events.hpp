// Reads what the runtime says of its collections, compilations, thread pool and waits. They become the model's events
// if those are needed, and the [GC] and [JIT] leaves if the view is the readable one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "collection_tracker.hpp"
#include "event.hpp"
#include "runtime_leaves.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::clr {

class RuntimeEvents {
 public:
  RuntimeEvents(ReadContext& context, AddressStacks& stacks);

  // False for a plain conversion, which then need not call anything else here.
  [[nodiscard]] bool is_needed() const { return events_ != nullptr || leaves_.has_value(); }
  // Some of these events also name code or count toward a metric, and go to those readers as well.
  [[nodiscard]] bool wants(Provider provider, std::uint32_t id) const;
  // The events of one thread come in their order. Those of different threads need not, between two calls of flush().
  void read(const Event& event, ThreadId thread);
  // Call this before the samples of the same time are passed in.
  void flush() { collections_.flush(); }
  // Events of this thread are missing, so what it has begun may have ended unseen.
  void note_loss(ThreadId thread);

  // A sample of the runtime's sampler, in the pieces that go into the tracks. They last until the next call.
  std::span<const Sample> pieces_of(const Sample& sample, bool in_managed_code);
  std::span<const Sample> cut_at_pauses(const Sample& stretch) {
    return leaves_ ? leaves_->cut_at_pauses(stretch) : std::span(&stretch, 1);
  }
  // The stack to show for a sample of the CPU.
  AddressStackId with_leaf(ThreadId thread, Nanos time, AddressStackId stack) {
    return leaves_ ? leaves_->with_leaf(thread, time, stack) : stack;
  }

 private:
  struct OpenCompilation {
    std::uint64_t method;
    Compilation compilation;
  };
  struct ThreadState {
    std::vector<OpenCompilation> compiling;  // the outermost first
    std::optional<LockWait> lock_wait;
    std::optional<Nanos> handle_wait;
    std::optional<std::size_t> last_managed_time;  // an index in the events
    bool collects = false;
  };

  ThreadState& state_of(ThreadId thread);
  void start_compilation(const Event& event, ThreadId thread);
  void end_compilation(const Event& event, ThreadId thread);
  void read_for_model(const Event& event, ThreadId thread);
  void end_lock_wait(const Event& event, ThreadId thread);

  StackSource& source_;
  Events* events_;  // null unless they are needed
  std::optional<RuntimeLeaves> leaves_;
  CollectionTracker collections_;
  std::vector<ThreadState> threads_;
};

}  // namespace t2s::clr
