#include "idle_waits.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace t2s {
namespace {

// The outermost and the innermost function of the application in a thread's longest wait.
using WaitingPlace = std::pair<FunctionId, FunctionId>;

std::optional<WaitingPlace> waiting_place(const Recording& recording, const Track& track) {
  const OwnCode& own = recording.own;
  const Run* longest = nullptr;
  for (const Run& run : track.runs) {
    const bool is_longer = longest == nullptr || run.weight > longest->weight;
    if (is_longer && is_blocking(own.leaf_marker(run.stack)) && own.has_own_frame(run.stack)) longest = &run;
  }
  if (longest == nullptr) return std::nullopt;
  const StackSource& source = recording.source;
  const StackId innermost = own.innermost(longest->stack);
  StackId outermost = innermost;
  while (own.has_own_frame(source.stacks[outermost].parent)) outermost = own.innermost(source.stacks[outermost].parent);
  return WaitingPlace(source.frames.function_of(source.stacks[outermost].frame),
                      source.frames.function_of(source.stacks[innermost].frame));
}

}  // namespace

IdleWaits::IdleWaits(const Recording& recording, MetricId metric)
    : recording_(recording),
      metric_(metric),
      works_(recording.source.threads.size()),
      takes_work_items_(recording.source.threads.size()) {
  if (recording.metric_for(MetricRole::wall) != metric) return;
  tracks_ = recording.tracks_of(metric);
  std::erase_if(tracks_, [](const Track* track) { return !track->timed; });
  find_working_threads();
  find_pool_workers();
  find_progress();
}

void IdleWaits::find_working_threads() {
  // A thread that sets the others going and then waits would otherwise be the busiest of a program that mostly waits.
  constexpr Nanos start_up = 200 * threshold::millisecond;
  std::vector<Weight> running;
  Weight busiest = 0;
  for (const Track* track : tracks_) {
    Weight own = 0;
    Weight longest_wait = 0;
    for (const Run& run : track->runs) {
      const Marker marker = recording_.own.leaf_marker(run.stack);
      if (is_wait(marker)) longest_wait = std::max(longest_wait, run.weight);
      if (marker == Marker::none && recording_.own.has_own_frame(run.stack)) own += run.weight;
    }
    // The sampler also finds a thread that sleeps in native code.
    own = std::min(own, recording_.source.thread_of(*track).cpu_time.value_or(own));
    running.push_back(own);
    busiest = std::max(busiest, longest_wait > track->weight() / 2 ? own - start_up : own);
  }
  for (std::size_t index = 0; index < tracks_.size(); ++index) {
    works_[index_of(tracks_[index]->thread)] =
        busiest == 0 || ratio(running[index], busiest) >= threshold::working_thread;
  }
  add_fellow_workers(running);
}

// Among workers that hardly ever run, it is chance which of them the sampler finds running.
void IdleWaits::add_fellow_workers(const std::vector<Weight>& running) {
  constexpr double hardly_ever = 0.01;
  std::set<WaitingPlace> places;
  for (std::size_t index = 0; index < tracks_.size(); ++index) {
    const Track& track = *tracks_[index];
    if (!works_[index_of(track.thread)] || ratio(running[index], track.weight()) >= hardly_ever) continue;
    if (const auto place = waiting_place(recording_, track)) places.insert(*place);
  }
  if (places.empty()) return;
  for (const Track* track : tracks_) {
    const auto place = waiting_place(recording_, *track);
    if (place && places.contains(*place)) works_[index_of(track->thread)] = true;
  }
}

// A loop that was started with Task.Run and never ends has taken its thread out of the pool. It shows as the only
// thread that spends nearly all the recording in its wait.
void IdleWaits::find_pool_workers() {
  constexpr double nearly_all = 0.8;
  std::map<StackId, std::vector<const Track*>> dwellers;
  std::map<StackId, std::size_t> visitors;
  for (const Track* track : tracks_) {
    if (!recording_.raw.pool_threads[index_of(track->thread)]) continue;
    takes_work_items_[index_of(track->thread)] = true;
    std::map<StackId, Weight> waits;
    for (const Run& run : track->runs) {
      if (is_blocking(recording_.own.leaf_marker(run.stack))) waits[run.stack] += run.weight;
    }
    for (const auto& [stack, weight] : waits) {
      ++visitors[stack];
      if (ratio(weight, recording_.span) >= nearly_all) dwellers[stack].push_back(track);
    }
  }
  for (const auto& [stack, tracks] : dwellers) {
    if (visitors[stack] == 1) takes_work_items_[index_of(tracks.front()->thread)] = false;
  }
}

void IdleWaits::find_progress() {
  const auto may_depend_on_it = [this](const Track* track) {
    return std::any_of(track->runs.begin(), track->runs.end(), [&](const Run& run) {
      return is_blocking(recording_.own.leaf_marker(run.stack)) && needs_others_to_rest(run) &&
             matters(track->thread, run.stack) && !is_in_work_item(track->thread, run.stack);
    });
  };
  if (std::none_of(tracks_.begin(), tracks_.end(), may_depend_on_it)) return;
  Intervals::List list;
  for (const Track* track : tracks_) {
    for (const Run& run : track->runs) {
      const Marker marker = recording_.own.leaf_marker(run.stack);
      if (marker == Marker::idle) continue;
      const bool counts = !is_blocking(marker) || is_in_work_item(track->thread, run.stack) ||
                          (matters(track->thread, run.stack) && !needs_others_to_rest(run));
      if (!counts) continue;
      if (!list.empty() && list.back().second == run.start) {
        list.back().second = run.end();
      } else {
        list.emplace_back(run.start, run.end());
      }
    }
  }
  progress_ = Intervals(std::move(list));
}

bool IdleWaits::is_in_work_item(ThreadId thread, StackId stack) const {
  return takes_work_items_[index_of(thread)] || recording_.own.request_of(stack) != FrameId::invalid;
}

bool IdleWaits::needs_others_to_rest(const Run& run) const {
  return recording_.own.leaf_marker(run.stack) == Marker::waiting || run.duration > recording_.span / 4;
}

bool IdleWaits::matters(ThreadId thread, StackId stack) const {
  return is_in_work_item(thread, stack) || (works_[index_of(thread)] && recording_.own.has_own_frame(stack));
}

const Run* IdleWaits::parked_in(const Track& track) const {
  if (tracks_.empty() || !track.timed || track.runs.empty()) return nullptr;
  const Run& last = track.runs.back();
  const bool lasts_to_the_end = last.end() >= recording_.start + recording_.span - recording_.span / 20;
  const bool is_parked = lasts_to_the_end && last.duration > recording_.span / 2 &&
                         is_blocking(recording_.own.leaf_marker(last.stack)) &&
                         recording_.own.has_own_frame(last.stack) && !is_in_work_item(track.thread, last.stack);
  return is_parked ? &last : nullptr;
}

Weight IdleWaits::time_holding_up(const Track& track, const Run& run) const {
  if (tracks_.empty() || !track.timed || !matters(track.thread, run.stack)) return 0;
  if (is_in_work_item(track.thread, run.stack)) return run.weight;
  // A thread that is joined has its own time in the trace, and the user is no part of the program.
  const std::span<const Run> joins =
      recording_.runs_from(recording_.raw.copy_of(metric_, RunTrait::rests), track.thread, run.start);
  if ((!joins.empty() && joins.front().start < run.end()) || &run == parked_in(track)) return 0;
  return needs_others_to_rest(run) ? run.weight - progress_.overlap(run.start, run.end()) : run.weight;
}

}  // namespace t2s
