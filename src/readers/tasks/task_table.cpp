#include "task_table.hpp"

#include <algorithm>
#include <utility>

namespace t2s::tasks {

std::vector<TaskId> Tasks::sorted_ids() const {
  std::vector<TaskId> ids;
  ids.reserve(tasks_.size());
  for (const auto& [id, task] : tasks_) ids.push_back(id);
  std::sort(ids.begin(), ids.end());
  return ids;
}

void Tasks::forget_oldest() {
  std::vector<std::pair<Nanos, TaskId>> idle;
  for (const auto& [id, task] : tasks_) {
    const Task* const awaiter = find(task.awaiter);
    const bool is_awaited = awaiter != nullptr && awaiter->state == Task::State::awaiting && awaiter->target == id;
    const bool is_alive = task.state == Task::State::awaiting || (task.state == Task::State::queued && !task.is_yield);
    if (!is_alive && !is_awaited && task.blocked_threads == 0) idle.emplace_back(task.since, id);
  }
  if (idle.size() > dormant_tasks_kept) {
    const auto first_kept = idle.end() - dormant_tasks_kept;
    std::nth_element(idle.begin(), first_kept, idle.end());
    std::for_each(idle.begin(), first_kept, [this](const auto& entry) { tasks_.erase(entry.second); });
  }
  next_sweep_ = tasks_.size() + std::max(tasks_.size() / 2, dormant_tasks_kept);
}

AddressStackId add_origin(AddressStacks& stacks, AddressStackId stack, const StackLink& link) {
  constexpr std::size_t longest_chain = 64;
  if (link.kind == LinkKind::none) return stack;
  // One helper may well stand twice in a chain, so a longer cycle is cut only at its third turn.
  AddressStackId nearest_turn = AddressStackId::root;
  AddressStackId origin = link.origin;
  for (std::size_t length = 0; length < longest_chain; ++length) {
    const StackLink* const next = stacks.link_of(origin);
    if (next == nullptr) return stacks.link(stack, link);
    if (stacks.parent_of(origin) == stack) {
      if (length == 0) return origin;
      if (nearest_turn != AddressStackId::root) return nearest_turn;
      nearest_turn = origin;
    }
    origin = next->origin;
  }
  return stack;
}

}  // namespace t2s::tasks
