#include "call_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s::v8 {
namespace {

constexpr std::uint32_t no_index = UINT32_MAX;

Nanos checked_time(Nanos time) {
  if (std::abs(time) >= limits::magnitude) throw Error("the time of a sample is over the limit of 2^61 ns");
  return time;
}

}  // namespace

void Faults::report(Diagnostics& diagnostics) const {
  const auto say = [&](std::uint64_t count, std::string_view before, std::string_view noun, std::string_view after) {
    if (count > 0) diagnostics.damage(formatted("{} {} {}", before, format_count(count, noun), after));
  };
  say(lost_callers, "put [truncated] above", "node", "whose caller is missing, or is among its own callees");
  say(unknown_nodes, "gave [no stack] to", "sample", "whose node is not in the profile");
  say(unpaired_samples, "skipped", "sample", "for lack of a time or a node");
  say(bad_weights, "skipped", "node", "whose size or count is negative or no number");
}

void pair_samples(Samples& samples, Faults& faults) {
  const std::size_t count = std::min(samples.nodes.size(), samples.times.size());
  faults.unpaired_samples += std::max(samples.nodes.size(), samples.times.size()) - count;
  samples.nodes.resize(count);
  samples.times.resize(count);
  if (!samples.lines.empty()) samples.lines.resize(count);
}

void sum_deltas(Profile& profile) {
  if (!std::exchange(profile.has_deltas, false)) return;
  Nanos now = profile.start.value_or(0);
  for (Nanos& time : profile.samples.times) time = now = checked_time(now + time);
}

CallTree::CallTree(std::vector<Node> nodes, ReadContext& context, Faults& faults)
    : nodes_(std::move(nodes)), context_(context), source_(context.source), faults_(faults) {
  indexes_.assign(2 * nodes_.size(), no_index);
  for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
    const NodeId id = nodes_[index].id;
    if (id != no_node) (id < indexes_.size() ? indexes_[id] : indexes_of_large_ids_[id]) = index;
  }
  make_stacks();
  markers_.reserve(stacks_.size());
  for (const StackId stack : stacks_)
    markers_.push_back(stack == StackId::root ? Marker::no_stack
                                              : source_.frames.marker_of(source_.stacks[stack].frame));
}

std::uint32_t CallTree::index_of_node(NodeId id) const {
  if (id < indexes_.size()) return indexes_[id];
  const auto found = indexes_of_large_ids_.find(id);
  return found == indexes_of_large_ids_.end() ? no_index : found->second;
}

// A node whose caller is missing is given as its own caller, and so is treated like any other cycle.
std::vector<std::uint32_t> CallTree::find_callers() {
  std::vector<std::uint32_t> callers(nodes_.size(), no_index);
  for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    if (node.nested_in && *node.nested_in < index) callers[index] = *node.nested_in;
    if (node.parent != no_node) {
      const std::uint32_t parent = index_of_node(node.parent);
      // Some exporters give the root the parent 0.
      if (parent != no_index || node.parent != 0) callers[index] = parent == no_index ? index : parent;
    }
    for (const NodeId id : node.children) {
      if (const std::uint32_t child = index_of_node(id); child != no_index) callers[child] = index;
    }
  }
  return callers;
}

void CallTree::make_stacks() {
  const std::vector<std::uint32_t> callers = find_callers();
  stacks_.resize(nodes_.size());
  std::vector<std::uint32_t> depths(nodes_.size());  // zero until a node has its stack
  std::vector<bool> visited(nodes_.size());
  std::vector<std::uint32_t> path;
  for (std::uint32_t first = 0; first < nodes_.size(); ++first) {
    std::uint32_t above = first;
    for (; above != no_index && !visited[above]; above = callers[above]) {
      visited[above] = true;
      path.push_back(above);
    }
    StackId stack = above == no_index ? StackId::root : stacks_[above];
    std::uint32_t depth = above == no_index ? 0 : depths[above];
    if (above != no_index && depth == 0) {
      ++faults_.lost_callers;
      stack = source_.stacks.child(StackId::root, source_.frames.marker(Marker::truncated));
    }
    for (; !path.empty(); path.pop_back()) {
      check_stack_depth(++depth);
      stacks_[path.back()] = stack = source_.stacks.child(stack, nodes_[path.back()].frame);
      depths[path.back()] = depth;
    }
  }
}

StackId CallTree::stack_of_node(std::uint32_t index) {
  if (index != no_index && stacks_[index] != StackId::root) return stacks_[index];
  return source_.stacks.child(StackId::root, source_.frames.marker(Marker::no_stack));
}

StackId CallTree::with_line(StackId stack, std::uint32_t line) {
  const StackNode leaf = source_.stacks[stack];
  if (line == 0 || source_.frames.marker_of(leaf.frame) != Marker::none) return stack;
  return line_stacks_.find_or_make({index_of(stack), line}, [&] {
    Frame frame = source_.frames[leaf.frame];
    frame.line = line;
    return source_.stacks.child(leaf.parent, source_.frames.intern(frame));
  });
}

// A .cpuprofile says how many of a node's samples fell on each line, but not which, so they are dealt out in order.
std::uint32_t CallTree::next_line(std::uint32_t index) {
  if (index == no_index) return 0;
  std::vector<LineTicks>& lines = nodes_[index].lines;
  while (!lines.empty() && lines.back().ticks <= 0) lines.pop_back();
  if (lines.empty()) return 0;
  --lines.back().ticks;
  return lines.back().line;
}

void CallTree::add_samples(const Samples& samples, ThreadId thread, Nanos origin) {
  const std::size_t count = samples.nodes.size();
  if (count == 0) return;
  const MetricId wall = source_.metric_id(wall_time());
  const Needs& needs = context_.options.needs;
  const bool adds_each = needs.lines || needs.detail == Detail::samples;
  const auto time_at = [&](std::size_t at) { return checked_time(samples.times[std::min(at, count - 1)] - origin); };
  StackId running = StackId::root;
  Nanos now = time_at(0);
  for (std::size_t first = 0, last = 0; first < count; first = last) {
    while (last < count && last - first < UINT32_MAX && samples.nodes[last] == samples.nodes[first]) ++last;
    const std::uint32_t index = index_of_node(samples.nodes[first]);
    if (index == no_index) faults_.unknown_nodes += last - first;
    StackId stack = stack_of_node(index);
    const Marker marker = index == no_index ? Marker::no_stack : markers_[index];
    // V8 takes no stack during a collection. The code that ran just before is what it interrupted.
    if (marker == Marker::gc && source_.stacks[stack].parent == StackId::root)
      stack = source_.stacks.child(running, source_.stacks[stack].frame);
    running = marker == Marker::none ? stack : StackId::root;

    // V8 takes samples on two threads, so a time can lie before the last. The clock then stands still until the samples
    // have caught up with it, as it does in speedscope.
    const Nanos end = std::max(now, time_at(last));
    for (std::size_t at = first; adds_each && at < last; ++at) {
      const Nanos next = at + 1 == last ? end : std::clamp(time_at(at + 1), now, end);
      const std::uint32_t line = at < samples.lines.size() ? samples.lines[at] : next_line(index);
      context_.tracks.add({thread, wall, now, next - now, with_line(stack, line)});
      now = next;
    }
    if (!adds_each)
      context_.tracks.add(
          {thread, wall, now, end - now, stack, std::nullopt, static_cast<std::uint32_t>(last - first)});
    now = end;
  }
}

void CallTree::add_hits(ThreadId thread, Nanos length) {
  const MetricId metric = source_.metric_id(length > 0 ? wall_time() : sample_count());
  std::int64_t total = 0;
  for (Node& node : nodes_) {
    if (node.hits < 0 || node.hits > UINT32_MAX) {
      ++faults_.bad_weights;
      node.hits = 0;
    }
    total += node.hits;
  }
  std::int64_t hits = 0;
  Nanos shared_out = 0;
  for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
    if (nodes_[index].hits == 0) continue;
    hits += nodes_[index].hits;
    const Nanos due = length > 0 ? scale_down(checked_time(length), hits, total) : hits;
    context_.tracks.add({thread, metric, std::nullopt, due - std::exchange(shared_out, due), stack_of_node(index),
                         std::nullopt, static_cast<std::uint32_t>(nodes_[index].hits)});
  }
}

void CallTree::add_bytes(ThreadId thread) {
  const MetricId metric = source_.metric_id({.name = "heap", .unit = Unit::bytes});
  for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
    const Weight bytes = nodes_[index].bytes;
    if (bytes < 0) ++faults_.bad_weights;
    if (bytes > 0) context_.tracks.add({thread, metric, std::nullopt, bytes, stack_of_node(index)});
  }
}

}  // namespace t2s::v8
