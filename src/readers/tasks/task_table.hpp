// The tasks of one process that may still run. The runtime need not say that an async method has finished, so a task
// is forgotten when its awaiter resumes, or when it has neither run nor awaited for longer than very many others.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "activities.hpp"

namespace t2s::tasks {

struct Task {
  enum class State : std::uint8_t {
    unseen,  // only known as what others wait for
    running,
    queued,
    awaiting,  // for `target`
    dormant,   // finished, or suspended on something that logs no events
  };
  State state = State::unseen;
  LinkKind kind = LinkKind::none;
  bool is_yield = false;
  bool repeats = false;  // of a timer
  AddressStackId origin = AddressStackId::root;
  Context context;
  // The wait in progress.
  Nanos since = 0;
  TaskId target = 0;
  AddressStackId awaits_at = AddressStackId::root;
  // The async methods that await this task. Nearly always there is one.
  TaskId awaiter = 0;
  std::vector<TaskId> more_awaiters;
  std::uint32_t blocked_threads = 0;
};

class Tasks {
 public:
  // References last until the task is erased or sweep() is called.
  Task& operator[](TaskId id) { return tasks_[id]; }
  Task* find(TaskId id) {
    const auto found = tasks_.find(id);
    return found == tasks_.end() ? nullptr : &found->second;
  }
  void erase(TaskId id) { tasks_.erase(id); }
  [[nodiscard]] std::vector<TaskId> sorted_ids() const;
  void sweep() {
    if (tasks_.size() >= next_sweep_) forget_oldest();
  }

 private:
  static constexpr std::size_t dormant_tasks_kept = 50'000;
  void forget_oldest();

  std::unordered_map<TaskId, Task> tasks_;
  std::size_t next_sweep_ = 2 * dormant_tasks_kept;
};

// A chain of origins ends in a stack whose link leads to the next. Returns `stack` with `link`, or an earlier part of
// that chain if the same code is starting itself over and over.
AddressStackId add_origin(AddressStacks& stacks, AddressStackId stack, const StackLink& link);

}  // namespace t2s::tasks
