// Puts async work under the code that started it. A continuation's own stack begins in the thread pool:
//
//   origin   Quote;PriceAsync;await              the stack at the method's first await
//   sample   pool;resume;PriceAsync;Hash         the stack of some thread, later
//   result   GET /quote;Quote;PriceAsync;Hash
//
// The sample's entry is its first frame after the last plumbing that starts or resumes work, here PriceAsync. Some
// resumptions log no event, so a link holds only if the entry is what the link leads us to expect.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace2speedscope/model/stack_link.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

class LogicalStacks {
 public:
  explicit LogicalStacks(StackSource& source) : frames_(source.frames), stacks_(source.stacks) {}

  // An empty `stack` stands for the origin itself, without the frames that logged it.
  StackId join(StackId stack, StackId origin, StackId activity, LinkKind kind, Unlinked otherwise);

 private:
  // What this class needs to know of a function.
  struct Role {
    std::uint32_t name = 0;  // an async method and its stub have the same
    bool is_known : 1 = false;
    bool is_code : 1 = false;  // managed, named and no plumbing
    bool is_state_machine : 1 = false;
    bool starts_work : 1 = false;
    bool resumes : 1 = false;
    bool completes : 1 = false;
    bool is_plumbing : 1 = false;
    bool hides_callees : 1 = false;
    bool schedules : 1 = false;  // it belongs to Task or Timer
    bool is_timer : 1 = false;
    bool is_truncated : 1 = false;
  };
  struct Entry {
    std::size_t index = 0;  // the size of the stack, if it has only plumbing after the last start of work
    bool is_started = false;
    bool is_resumed = false;
    bool is_in_timer = false;
  };

  Role role_of(FrameId frame);
  Entry entry_of(const std::vector<FrameId>& frames);
  std::optional<std::size_t> innermost_state_machine(const std::vector<FrameId>& frames);
  bool check(LinkKind kind, Entry& entry);
  bool keep_callers_of(FrameId entry);
  bool keep_scheduling_code();
  void keep_awaiting_method();
  bool start_at_server_loop(Entry& entry);
  void fold_repetition();

  FrameTable& frames_;
  StackTable& stacks_;
  std::vector<Role> roles_;  // by function
  TextTable names_;
  // The frames of the join in progress, outermost first.
  std::vector<FrameId> own_;
  std::vector<FrameId> callers_;
};

}  // namespace t2s
