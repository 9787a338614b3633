#include "trace2speedscope/views/inventory.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace t2s {
namespace {

Amount amount_of(const Track& track) { return {track.samples(), track.weight()}; }

template <class Item, class IdOf>
void sort_busiest_first(std::vector<Item>& items, IdOf id_of) {
  std::stable_sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
    return std::pair(-a.amount.weight, id_of(a)) < std::pair(-b.amount.weight, id_of(b));
  });
}

}  // namespace

Amount& Amount::operator+=(const Amount& other) {
  samples += other.samples;
  weight += other.weight;
  return *this;
}

std::vector<MetricAmount> metric_amounts(const StackSource& source) {
  std::vector<MetricAmount> amounts;
  amounts.reserve(source.metrics.size());
  for (const Metric& metric : source.metrics) amounts.push_back({metric, {}});
  for (const Track& track : source.tracks) amounts[index_of(track.metric)].amount += amount_of(track);
  return amounts;
}

std::vector<ProcessAmount> process_amounts(const MetricView& profile) {
  const StackSource& source = profile.source;
  std::vector<ProcessAmount> processes(source.processes.size());
  for (const Track& track : profile.tracks) {
    ProcessAmount& owner = processes[index_of(source.thread_of(track).process)];
    if (owner.threads.empty()) owner.process = source.process_of(track);
    owner.threads.push_back({source.thread_of(track), amount_of(track)});
    owner.amount += owner.threads.back().amount;
  }
  std::erase_if(processes, [](const ProcessAmount& process) { return process.threads.empty(); });
  for (ProcessAmount& process : processes) {
    sort_busiest_first(process.threads, [](const ThreadAmount& item) { return item.thread.tid; });
  }
  sort_busiest_first(processes, [](const ProcessAmount& item) { return item.process.pid; });
  return processes;
}

Unnamed unnamed_weight(const MetricView& profile) {
  std::vector<Weight> self(profile.frames.size());
  for (const Track& track : profile.tracks) {
    for (std::size_t index = 0; index < track.runs.size(); ++index) {
      constexpr std::size_t lead = 24;
      if (index + lead < track.runs.size()) prefetch(&profile.stacks[track.runs[index + lead].stack]);
      const Run& run = track.runs[index];
      // A wait or an allocated type is no code: what counts is the frame that it hangs from.
      StackNode node = profile.stacks[run.stack];
      if (node.parent != StackId::root && profile.frames.marker_of(node.frame) != Marker::none)
        node = profile.stacks[node.parent];
      self[index_of(node.frame)] += run.weight;
    }
  }
  Unnamed unnamed;
  std::map<std::string, Weight> by_module;
  for (std::size_t id = 0; id < self.size(); ++id) {
    if (self[id] == 0) continue;
    const Frame frame = profile.frames[id_at<FrameId>(id)];
    if (frame.has_name && frame.marker != Marker::no_stack && frame.marker != Marker::truncated) continue;
    unnamed.weight += self[id];
    if (frame.has_module()) by_module[std::string(frame.module)] += self[id];
    if (frame.has_module() && !frame.build_id.empty()) unnamed.build_ids.emplace(frame.module, frame.build_id);
  }
  for (const auto& entry : by_module) unnamed.modules.push_back(entry.first);
  std::stable_sort(unnamed.modules.begin(), unnamed.modules.end(),
                   [&](const std::string& a, const std::string& b) { return by_module[a] > by_module[b]; });
  return unnamed;
}

}  // namespace t2s
