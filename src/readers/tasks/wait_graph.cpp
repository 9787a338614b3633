#include "wait_graph.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace t2s::tasks {
namespace {

bool is_work(const Span& span) { return span.kind == Span::Kind::await || span.kind == Span::Kind::run; }

}  // namespace

void add_gaps(std::vector<Piece>& covered, const Piece& window, std::vector<Piece>& gaps) {
  std::sort(covered.begin(), covered.end(), [](const Piece& a, const Piece& b) { return a.start < b.start; });
  Nanos now = window.start;
  for (const Piece& piece : covered) {
    if (piece.start >= window.end) break;
    if (piece.start > now) gaps.push_back({now, piece.start, window.stack});
    now = std::max(now, piece.end);
  }
  if (now < window.end) gaps.push_back({now, window.end, window.stack});
}

WaitGraph::WaitGraph(std::vector<Span>& spans) {
  constexpr std::int64_t steps_for_each_span = 64;
  steps_left_ = steps_for_each_span * std::ssize(spans);
  std::vector<TaskId> tasks;
  for (const Span& span : spans) {
    if (span.kind == Span::Kind::borrowed) continue;
    if (span.task != 0) tasks.push_back(span.task);
    if (span.target != 0) tasks.push_back(span.target);
  }
  std::sort(tasks.begin(), tasks.end());
  tasks.erase(std::unique(tasks.begin(), tasks.end()), tasks.end());
  nodes_.reserve(tasks.size());
  for (const TaskId task : tasks) nodes_.push_back({task});
  read_relations(spans);
  group(spans);

  std::vector<std::uint32_t> causes;
  for (const Span& span : spans) {
    if (span.kind == Span::Kind::await) find_causes(span, causes);
  }
}

std::uint32_t WaitGraph::node_of(TaskId task) const {
  const auto found =
      std::partition_point(nodes_.begin(), nodes_.end(), [task](const Node& node) { return node.task < task; });
  return found == nodes_.end() || found->task != task ? none : static_cast<std::uint32_t>(found - nodes_.begin());
}

std::uint32_t WaitGraph::owner_of(std::uint32_t node) const {
  while (node != none && nodes_[node].owner != none) node = nodes_[node].owner;
  return node;
}

void WaitGraph::merge(std::uint32_t node, std::uint32_t owner) {
  const std::uint32_t top = owner_of(owner);
  if (top == none || top == node || nodes_[node].owner != none) return;
  nodes_[node].owner = top;
  // A method that yields before its first await was started by whatever ran that yield.
  if (owner_of(nodes_[top].parent) == top) nodes_[top].parent = nodes_[node].parent;
}

void WaitGraph::read_relations(const std::vector<Span>& spans) {
  using Kind = Span::Kind;
  for (const Span& span : spans) {
    const bool is_birth = span.kind == Kind::birth || span.kind == Kind::continued;
    if (is_birth && span.task != 0) {
      Node& node = nodes_[node_of(span.task)];
      node.parent = node_of(span.target);
      node.continues_work = span.kind == Kind::continued;
    }
    if ((span.kind == Kind::await || span.kind == Kind::joined) && span.target != 0)
      nodes_[node_of(span.target)].is_awaited = true;
  }
  for (const Span& span : spans) {
    if (span.kind == Kind::same_method && span.task != 0) merge(owner_of(node_of(span.task)), node_of(span.target));
  }
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].continues_work && !nodes_[node].is_awaited) merge(node, nodes_[node].parent);
  }
  // Later nodes are mostly the owners, so going backwards leaves every chain one step long.
  for (std::size_t node = nodes_.size(); node-- > 0;) nodes_[node].owner = owner_of(nodes_[node].owner);
  for (Node& node : nodes_) node.parent = owner_of(node.parent);
}

void WaitGraph::group(std::vector<Span>& spans) {
  const auto has_task = [](const Span& span) { return is_work(span) && span.task != 0; };
  const auto last = std::stable_partition(spans.begin(), spans.end(), has_task);
  for (Span& span : std::span(spans.begin(), last)) span.task = nodes_[owner_of(node_of(span.task))].task;
  std::stable_sort(spans.begin(), last,
                   [](const Span& a, const Span& b) { return std::tie(a.task, a.start) < std::tie(b.task, b.start); });
  for (auto first = spans.begin(); first != last;) {
    const std::uint32_t index = node_of(first->task);
    Node& node = nodes_[index];
    const auto next = std::find_if(first, last, [&](const Span& span) { return span.task != node.task; });
    node.spans = {first, next};
    node.start = first->start;
    for (; first != next; ++first) node.end = std::max(node.end, first->end);
    if (node.is_loose()) loose_.push_back(index);
  }
  std::sort(loose_.begin(), loose_.end(), [this](std::uint32_t a, std::uint32_t b) {
    return std::tie(nodes_[a].parent, nodes_[a].end, a) < std::tie(nodes_[b].parent, nodes_[b].end, b);
  });
}

void WaitGraph::find_causes(const Span& await, std::vector<std::uint32_t>& causes) {
  causes.clear();
  const std::uint32_t awaiter = node_of(await.task);
  const std::uint32_t target = owner_of(node_of(await.target));
  const bool target_has_work = target != none && !nodes_[target].spans.empty();
  if (target_has_work) causes.push_back(target);

  const std::uint32_t waker = owner_of(node_of(await.waker));
  if (waker == none || awaiter == none || waker == awaiter || waker == target || !nodes_[waker].is_loose()) return;
  // A method has no id before its first await, so what it starts until then seems to come from its own parent.
  const std::uint32_t parent = nodes_[waker].parent;
  if (parent != awaiter && parent != nodes_[awaiter].parent && (parent != target || target == none)) return;
  causes.push_back(waker);
  nodes_[waker].is_adopted = true;
  if (target_has_work || await.target == 0) return;

  // The other tasks of a WhenAll have ended during the wait. Those that lost a WhenAny have not.
  const auto add_children_of = [&](std::uint32_t node) {
    auto child = std::partition_point(loose_.begin(), loose_.end(), [&](std::uint32_t other) {
      return std::tie(nodes_[other].parent, nodes_[other].end) <= std::tie(node, await.start);
    });
    for (; child != loose_.end() && nodes_[*child].parent == node && nodes_[*child].end <= await.end; ++child) {
      if (--steps_left_ < 0) return;
      if (*child == waker || *child == awaiter) continue;
      causes.push_back(*child);
      nodes_[*child].is_adopted = true;
    }
  };
  add_children_of(parent);
  if (parent != awaiter) add_children_of(awaiter);
}

void WaitGraph::add_await(const Span& await, const Piece& window,  // NOLINT(misc-no-recursion)
                          std::vector<Piece>& pieces) {
  constexpr std::size_t deepest = 200;
  std::vector<std::uint32_t> causes;
  if (depth_ < deepest && steps_left_ > 0) find_causes(await, causes);
  std::vector<Piece> covered;
  for (const std::uint32_t cause : causes) {
    if (nodes_[cause].is_on_path) continue;
    covered.push_back({nodes_[cause].start, nodes_[cause].end});
    add_node(cause, window, pieces);
  }
  add_gaps(covered, window, pieces);
}

// This covers all of the window that lies between the node's start and its end.
void WaitGraph::add_node(std::uint32_t node, const Piece& window,  // NOLINT(misc-no-recursion)
                         std::vector<Piece>& pieces) {
  const std::span<const Span> spans = nodes_[node].spans;
  nodes_[node].is_on_path = true;
  ++depth_;
  auto span =
      std::partition_point(spans.begin(), spans.end(), [&](const Span& at) { return at.start <= window.start; });
  // The spans of merged tasks may overlap, so more than the last can reach into the window.
  constexpr std::ptrdiff_t spans_before = 8;
  span -= std::min(spans_before, span - spans.begin());
  Nanos now = std::max(window.start, nodes_[node].start);
  for (; span != spans.end() && span->start < window.end; ++span) {
    const Piece part{std::max(span->start, window.start), std::min(span->end, window.end), span->stack};
    if (part.start >= part.end) continue;
    --steps_left_;
    if (part.start > now) pieces.push_back({now, part.start, window.stack});
    now = std::max(now, part.end);
    if (span->kind == Span::Kind::await) {
      add_await(*span, part, pieces);
    } else {
      pieces.push_back(part);
    }
  }
  if (const Nanos end = std::min(window.end, nodes_[node].end); now < end) pieces.push_back({now, end, window.stack});
  --depth_;
  nodes_[node].is_on_path = false;
}

void WaitGraph::add_task(TaskId task, const Piece& window, std::vector<Piece>& pieces) {
  const std::uint32_t node = owner_of(node_of(task));
  if (node != none && !nodes_[node].spans.empty()) add_node(node, window, pieces);
}

std::vector<TaskId> WaitGraph::top_level_tasks() const {
  std::vector<std::pair<Nanos, TaskId>> found;
  for (const std::uint32_t node : loose_) {
    if (!nodes_[node].is_adopted) found.emplace_back(nodes_[node].start, nodes_[node].task);
  }
  std::sort(found.begin(), found.end());
  std::vector<TaskId> tasks;
  tasks.reserve(found.size());
  for (const auto& [start, task] : found) tasks.push_back(task);
  return tasks;
}

}  // namespace t2s::tasks
