#include "trace2speedscope/model/events.hpp"

#include <algorithm>
#include <type_traits>

namespace t2s {
namespace {

// Calls `visit` with the same list of each of the `events`, for each list in turn.
template <class Visit, class... AnyEvents>
void for_each_list(Visit visit, AnyEvents&... events) {
  visit(events.requests...);
  visit(events.instants...);
  visit(events.collections...);
  visit(events.pauses...);
  visit(events.large_allocations...);
  visit(events.compilations...);
  visit(events.lock_waits...);
  visit(events.handle_waits...);
  visit(events.pool_adjustments...);
  visit(events.managed_times...);
}

template <class Event>
constexpr bool has_duration = requires(Event event) {
  event.duration;
};
template <class Event>
constexpr bool has_text = requires(Event event) {
  event.name;
};
template <class Event>
constexpr bool concerns_process =
    std::is_same_v<Event, Collection> || std::is_same_v<Event, Pause> || std::is_same_v<Event, PoolAdjustment>;

template <class Event>
auto& start_of(Event& event) {
  if constexpr (has_duration<Event>) {
    return event.start;
  } else {
    return event.time;
  }
}

template <class Event>
Nanos end_of(const Event& event) {
  if constexpr (has_duration<Event>) {
    return event.start + event.duration;
  } else {
    return event.time;
  }
}

template <class Event>
void trim_event(Event& event, Nanos from, Nanos to) {
  const Nanos end = std::clamp(end_of(event), from, to);
  start_of(event) = std::max(start_of(event), from);
  if constexpr (has_duration<Event>) event.duration = end - event.start;
}

template <class Event>
void keep_in_windows(std::vector<Event>& list, const std::vector<std::pair<Nanos, Nanos>>& windows) {
  std::vector<Event> kept;
  for (const auto& [from, to] : windows) {
    for (const Event& event : list) {
      const bool starts_before = start_of(event) < from;
      if (start_of(event) >= to || (starts_before && end_of(event) <= from)) continue;
      trim_event(kept.emplace_back(event), from, to);
      if constexpr (std::is_same_v<Event, Request>)
        kept.back().finished = event.finished && kept.back().duration == event.duration;
    }
  }
  list = std::move(kept);
}

}  // namespace

void Events::shift(Nanos by) {
  const auto move_all = [by](auto& list) {
    for (auto& event : list) {
      start_of(event) += by;
      trim_event(event, 0, INT64_MAX);
    }
  };
  for_each_list(move_all, *this);
}

void Events::keep_threads(const std::vector<bool>& kept, const std::vector<bool>& of_kept_process) {
  const auto drop_others = [&]<class Event>(std::vector<Event>& list) {
    const std::vector<bool>& flags = concerns_process<Event> ? of_kept_process : kept;
    std::erase_if(list, [&](const Event& event) { return !flags[index_of(event.thread)]; });
  };
  for_each_list(drop_others, *this);
}

void Events::keep_windows(const std::vector<std::pair<Nanos, Nanos>>& windows) {
  for_each_list([&](auto& list) { keep_in_windows(list, windows); }, *this);
}

void Events::append(Events other, std::size_t first_thread) {
  std::vector<std::uint32_t> names(other.texts.size());
  for (std::size_t id = 0; id < names.size(); ++id) names[id] = texts.intern(other.texts[id]);
  const auto take_all = [&]<class Event>(std::vector<Event>& ours, std::vector<Event>& theirs) {
    for (Event& event : theirs) {
      event.thread = id_at<ThreadId>(first_thread + index_of(event.thread));
      if constexpr (has_text<Event>) event.name = names[event.name];
      ours.push_back(std::move(event));
    }
  };
  for_each_list(take_all, *this, other);
  recorded_kinds |= other.recorded_kinds;
  may_have_latency = may_have_latency || other.may_have_latency;
}

// Of two events that start together, the one that contains the other comes first.
void Events::sort() {
  const auto earlier = [](const auto& a, const auto& b) {
    return start_of(a) != start_of(b) ? start_of(a) < start_of(b) : end_of(a) > end_of(b);
  };
  const auto sort_list = [&](auto& list) {
    if (!std::is_sorted(list.begin(), list.end(), earlier)) std::stable_sort(list.begin(), list.end(), earlier);
  };
  for_each_list(sort_list, *this);
}

bool Events::is_sound(std::size_t thread_count) const {
  bool sound = true;
  const auto check = [&]<class Event>(const std::vector<Event>& list) {
    for (const Event& event : list) {
      sound =
          sound && index_of(event.thread) < thread_count && start_of(event) >= 0 && end_of(event) >= start_of(event);
      if constexpr (has_text<Event>) sound = sound && event.name < texts.size();
    }
  };
  for_each_list(check, *this);
  return sound;
}

}  // namespace t2s
