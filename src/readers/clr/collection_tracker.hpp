// Puts together collections and their pauses from the runtime's events.
//
// A pause goes from the start of a suspension to the end of the restart:
//
//   suspend begins, suspend ends, collection starts, collection ends, restart begins, restart ends
//
// The sampler suspends the runtime too, every millisecond, and its events fall between those of a collection. Only one
// thread at a time can be between "suspend ends" and "restart begins", so the first restart after a collection's
// suspension is its own. It may be on another thread: a background collection's thread ends the pause that started it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "event.hpp"
#include "runtime_leaves.hpp"

namespace t2s::clr {

class CollectionTracker {
 public:
  // Either of these may be null.
  CollectionTracker(Events* events, RuntimeLeaves* leaves) : events_(events), leaves_(leaves) {}

  static bool wants(std::uint32_t id);
  // Between two calls of flush(), the events of different threads may come in any order.
  void read(const Event& event, ProcessId process, ThreadId thread);
  void flush();
  // Forgets the pauses in progress, whose ends may be among events that were lost.
  void note_loss() { lost_ = true; }

 private:
  struct Step {
    Nanos time = 0;
    ProcessId process{};
    ThreadId thread{};
    std::uint32_t id = 0;
    bool for_collection = false;  // of the start of a suspension
    bool follows_loss = false;
    Collection collection{};  // of a collection's start; of its end, only the number
  };
  struct OpenPause {
    Pause pause;
    std::vector<ThreadId> collectors;
  };
  struct ProcessState {
    std::map<ThreadId, Nanos> suspending;
    std::optional<OpenPause> paused;
    std::map<ThreadId, OpenPause> restarting;
    std::map<std::uint32_t, std::size_t> running;  // from a collection's number to its index in the events
    std::uint32_t background = 0;                  // the number of the latest background collection
    Nanos last_pause_end = INT64_MIN;
  };

  void take(const Step& step);
  void start_collection(const Step& step, ProcessState& state);
  void end_collection(const Step& step, ProcessState& state);
  void end_pause(const Step& step, ProcessState& state);

  Events* events_;
  RuntimeLeaves* leaves_;
  std::vector<Step> steps_;
  std::map<ProcessId, ProcessState> processes_;
  bool lost_ = false;
};

}  // namespace t2s::clr
