// Finds what a task was waiting for at each moment, by following its awaits down to the work that awaits nothing.
//
// An await names the task it waits for. That says nothing of Task.WhenAll, an async stream or Task.Run with an async
// delegate, where some other task does the work. There the evidence is the task inside which the awaiter was resumed,
// which is taken for the cause only if it is a relative that nothing else awaits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "span.hpp"

namespace t2s::tasks {

class WaitGraph {
 public:
  // Reorders the spans, which must outlive this.
  explicit WaitGraph(std::vector<Span>& spans);

  // These add pieces within `window`, which may overlap. The window's stack fills the gaps between a task's spans.
  void add_task(TaskId task, const Piece& window, std::vector<Piece>& pieces);
  // The tasks that nothing was found to wait for, in the order of their starts.
  [[nodiscard]] std::vector<TaskId> top_level_tasks() const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  // A task, with the tasks whose work counts as its own.
  struct Node {
    TaskId task = 0;
    std::uint32_t parent = none;
    std::uint32_t owner = none;  // the node that has taken over this one's spans
    bool continues_work = false;
    bool is_awaited = false;
    bool is_adopted = false;
    bool is_on_path = false;
    Nanos start = INT64_MAX;
    Nanos end = INT64_MIN;
    std::span<const Span> spans{};  // by start

    [[nodiscard]] bool is_loose() const { return !is_awaited && !spans.empty(); }
  };

  [[nodiscard]] std::uint32_t node_of(TaskId task) const;
  [[nodiscard]] std::uint32_t owner_of(std::uint32_t node) const;
  void read_relations(const std::vector<Span>& spans);
  void merge(std::uint32_t node, std::uint32_t owner);
  void group(std::vector<Span>& spans);
  void find_causes(const Span& await, std::vector<std::uint32_t>& causes);
  void add_node(std::uint32_t node, const Piece& window, std::vector<Piece>& pieces);
  void add_await(const Span& await, const Piece& window, std::vector<Piece>& pieces);

  std::vector<Node> nodes_;           // by task
  std::vector<std::uint32_t> loose_;  // by parent, and then by end
  std::size_t depth_ = 0;
  // Many awaits of one task would multiply the work. When this runs out, an await is no longer followed down.
  std::int64_t steps_left_ = 0;
};

// Adds the parts of `window` that lie outside all of `covered`, and sorts that.
void add_gaps(std::vector<Piece>& covered, const Piece& window, std::vector<Piece>& gaps);

}  // namespace t2s::tasks
