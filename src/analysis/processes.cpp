// The tree of processes, with the running time of each.
#include <algorithm>
#include <map>
#include <tuple>

#include "findings.hpp"

namespace t2s {
namespace {

constexpr std::size_t no_parent = SIZE_MAX;

// By process. Ids are used again, so the parent is the latest process of its id that was known before the child, and
// failing that the first one after.
std::vector<std::size_t> parents_of(const std::vector<Process>& processes) {
  std::map<std::int64_t, std::vector<std::size_t>> by_pid;
  for (std::size_t index = 0; index < processes.size(); ++index) {
    if (const auto pid = processes[index].pid) by_pid[*pid].push_back(index);
  }
  std::vector<std::size_t> parents(processes.size(), no_parent);
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const std::optional<std::int64_t> parent_pid = processes[index].parent_pid;
    const auto found = parent_pid ? by_pid.find(*parent_pid) : by_pid.end();
    if (found == by_pid.end()) continue;
    const auto later = std::lower_bound(found->second.begin(), found->second.end(), index);
    parents[index] = later == found->second.begin() ? *later : *std::prev(later);
  }
  // A reused id can close a circle. Each walk upward marks its way, and is cut where it meets its own marks.
  std::vector<std::size_t> walks(processes.size(), no_parent);
  for (std::size_t first = 0; first < processes.size(); ++first) {
    for (std::size_t at = first; at != no_parent && walks[at] == no_parent; at = parents[at]) {
      walks[at] = first;
      if (parents[at] != no_parent && walks[parents[at]] == first) parents[at] = no_parent;
    }
  }
  return parents;
}

// Depth first. `children` has the roots as its last entry.
std::vector<std::pair<std::size_t, std::size_t>> with_depths(const std::vector<std::vector<std::size_t>>& children) {
  std::vector<std::pair<std::size_t, std::size_t>> order;
  std::vector<std::pair<std::size_t, std::size_t>> pending;
  const auto add_children = [&](std::size_t parent, std::size_t depth) {
    for (std::size_t left = children[parent].size(); left > 0; --left)
      pending.emplace_back(children[parent][left - 1], depth);
  };
  for (add_children(children.size() - 1, 0); !pending.empty();) {
    order.push_back(pending.back());
    pending.pop_back();
    add_children(order.back().first, order.back().second + 1);
  }
  return order;
}

}  // namespace

void report_processes(const Evidence& evidence, Report& report) {
  const std::vector<Process>& processes = evidence.source.processes;
  std::vector<Totals> weights(processes.size());
  for (const Spent& spent : evidence.work()) {
    if (is_work(spent.activity))
      weights[index_of(evidence.source.threads[index_of(spent.thread)].process)].self += spent.weight;
  }
  const std::vector<std::size_t> parents = parents_of(processes);
  std::vector<std::vector<std::size_t>> children(processes.size() + 1);
  for (std::size_t index = 0; index < processes.size(); ++index)
    children[std::min(parents[index], processes.size())].push_back(index);
  auto children_first = with_depths(children);
  std::reverse(children_first.begin(), children_first.end());
  for (const auto& [index, depth] : children_first) {
    Totals& own = weights[index];
    own.total += own.self;
    if (parents[index] != no_parent) weights[parents[index]].total += own.total;
  }
  for (std::vector<std::size_t>& siblings : children) {
    std::erase_if(siblings, [&](std::size_t index) { return weights[index].total == 0; });
    std::stable_sort(siblings.begin(), siblings.end(),
                     [&](std::size_t a, std::size_t b) { return weights[a].total > weights[b].total; });
  }
  for (const auto& [index, depth] : with_depths(children))
    report.processes.push_back({processes[index], depth, weights[index]});
}

}  // namespace t2s
