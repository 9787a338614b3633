#include "trace2speedscope/transforms/logical_stacks.hpp"

#include <algorithm>
#include <span>

#include "frame_traits.hpp"
#include "trace2speedscope/names/readable_name.hpp"

namespace t2s {

LogicalStacks::Role LogicalStacks::role_of(FrameId frame) {
  const std::size_t function = index_of(frames_.function_of(frame));
  if (function >= roles_.size()) roles_.resize(frames_.function_count());
  if (roles_[function].is_known) return roles_[function];

  const Frame facts = frames_[frame];
  const FrameTraits traits = traits_of_frame(facts);
  const std::string name = readable_name(facts).name;
  const bool is_timer = name.starts_with("System.Threading.Timer");
  const bool is_plumbing = traits.plumbing != Plumbing::none;
  return roles_[function] = {.name = names_.intern(name),
                             .is_known = true,
                             .is_code = traits.is_managed && !is_plumbing,
                             .is_state_machine = traits.is_state_machine && !is_plumbing,
                             .starts_work = traits.plumbing == Plumbing::dispatch,
                             .resumes = traits.plumbing == Plumbing::resumption,
                             .completes = traits.plumbing == Plumbing::completion,
                             .is_plumbing = is_plumbing,
                             .hides_callees = traits.plumbing == Plumbing::hidden_with_callees,
                             .schedules = is_timer || name.starts_with("System.Threading.Tasks.Task") ||
                                          name.starts_with("System.Diagnostics.Tracing."),
                             .is_timer = is_timer,
                             .is_truncated = traits.marker == Marker::truncated};
}

LogicalStacks::Entry LogicalStacks::entry_of(const std::vector<FrameId>& frames) {
  Entry entry{frames.size()};
  bool completes = false;
  bool is_in_timer = false;
  bool is_hidden = false;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Role role = role_of(frames[index]);
    // The JIT may have inlined every frame between the completion of a task and the method that resumes.
    const bool resumes = role.resumes || (completes && role.is_state_machine);
    is_in_timer = role.is_timer || (is_in_timer && role.is_plumbing && !resumes);
    if (resumes || role.starts_work) {
      entry = {frames.size(), true, resumes, is_in_timer};
      is_hidden = false;
    }
    is_hidden = is_hidden || role.hides_callees;
    if (role.is_code && !is_hidden && entry.index == frames.size()) entry.index = index;
    completes = role.completes || (completes && role.is_plumbing);
  }
  return entry;
}

std::optional<std::size_t> LogicalStacks::innermost_state_machine(const std::vector<FrameId>& frames) {
  for (std::size_t index = frames.size(); index-- > 0;) {
    if (role_of(frames[index]).is_state_machine) return index;
  }
  return std::nullopt;
}

// The entry is usually the origin's innermost async method. It is one further out if that one has finished or yielded
// a value, and has resumed its caller with no event.
bool LogicalStacks::keep_callers_of(FrameId entry) {
  const FunctionId function = frames_.function_of(entry);
  const auto found = std::find_if(callers_.rbegin(), callers_.rend(),
                                  [&](FrameId caller) { return frames_.function_of(caller) == function; });
  if (found == callers_.rend()) return false;
  callers_.erase(found.base() - 1, callers_.end());
  return true;
}

// A ContinueWith is scheduled by whoever completes the task before it, and that is not the code that asked for it.
bool LogicalStacks::keep_scheduling_code() {
  bool is_own = true;
  for (; !callers_.empty(); callers_.pop_back()) {
    const Role role = role_of(callers_.back());
    if (role.is_code && !role.schedules) break;
    is_own = is_own && !role.completes;
  }
  return is_own;
}

void LogicalStacks::keep_awaiting_method() {
  if (const auto method = innermost_state_machine(callers_)) {
    callers_.resize(*method + 1);
  } else {
    keep_scheduling_code();
  }
}

// The first request of a connection has more callers than the later ones, and would get a box of its own.
bool LogicalStacks::start_at_server_loop(Entry& entry) {
  const auto loop = innermost_state_machine(callers_);
  if (!loop) return keep_callers_of(own_[entry.index]);
  const FunctionId function = frames_.function_of(callers_[*loop]);
  while (entry.index < own_.size() && frames_.function_of(own_[entry.index]) != function) ++entry.index;
  callers_.clear();
  entry.is_started = true;
  return entry.index < own_.size();
}

// Cuts `callers_` down to the frames that go above the entry, and returns whether the link holds.
bool LogicalStacks::check(LinkKind kind, Entry& entry) {
  const bool has_entry = entry.index < own_.size();
  const bool is_sure = kind == LinkKind::async_method || kind == LinkKind::task;
  // Too deep a stack has lost its entry, and an ETL file may have no stacks for the events.
  const bool lost_entry = !entry.is_started && !own_.empty() && role_of(own_.front()).is_truncated;
  const bool has_origin = entry_of(callers_).index < callers_.size();
  if (kind == LinkKind::none || (!has_origin && !is_sure)) return false;
  if (!has_origin) {
    callers_.clear();
    return own_.empty() || lost_entry || entry.is_started;
  }
  if (own_.empty() || lost_entry || !has_entry) {
    if (!is_sure && !own_.empty()) {
      callers_.clear();
      return lost_entry && kind != LinkKind::timer;
    }
    if (kind == LinkKind::task || kind == LinkKind::same_call) return keep_scheduling_code();
    keep_awaiting_method();
    if (kind == LinkKind::request && !callers_.empty()) callers_.erase(callers_.begin(), callers_.end() - 1);
    return own_.empty() || lost_entry || entry.is_started;
  }
  const bool resumes_a_method = entry.is_resumed && role_of(own_[entry.index]).is_state_machine;
  if (kind == LinkKind::request) return start_at_server_loop(entry);
  if (kind == LinkKind::timer) return entry.is_in_timer && keep_scheduling_code();
  if (kind == LinkKind::task && !resumes_a_method) return entry.is_started && keep_scheduling_code();
  if (!keep_callers_of(own_[entry.index])) return false;
  // On a thread of the application's own, the frames before the entry are the same in both stacks.
  entry.is_started = true;
  return true;
}

// Work that starts itself again, as in A;B;A;B, would add its frames with each turn. `callers_` ends in the entry here.
void LogicalStacks::fold_repetition() {
  std::vector<std::uint32_t> names;
  std::vector<std::size_t> positions;
  for (std::size_t index = 0; index < callers_.size(); ++index) {
    const Role role = role_of(callers_[index]);
    if (!role.is_code || (!names.empty() && names.back() == role.name)) continue;
    names.push_back(role.name);
    positions.push_back(index);
  }
  std::size_t kept = names.size();
  for (std::size_t period = 2; 2 * period <= names.size() && kept == names.size(); ++period) {
    const auto last_turn = std::span(names).last(period);
    if (std::equal(last_turn.begin(), last_turn.end(), std::span(names).last(2 * period).begin())) kept -= period;
  }
  callers_.resize(positions[kept - 1]);
}

StackId LogicalStacks::join(StackId stack, StackId origin, StackId activity, LinkKind kind, Unlinked otherwise) {
  stacks_.frames_of(stack, own_);
  stacks_.frames_of(origin, callers_);
  // An origin that has no link of its own still begins in the pool, or on top of some task that had just completed.
  if (const Entry start = entry_of(callers_); start.is_started)
    callers_.erase(callers_.begin(), callers_.begin() + static_cast<std::ptrdiff_t>(start.index));

  const Entry own_entry = entry_of(own_);
  Entry entry = own_entry;
  if (!check(kind, entry)) {
    if (otherwise == Unlinked::stays && stack != StackId::root) return stack;
    if (otherwise == Unlinked::counts_as_await) return stacks_.child(activity, frames_.marker(Marker::awaiting));
    if (otherwise == Unlinked::untraced)
      return stacks_.child(activity, frames_.marker(Marker::other, untraced_frame_name));
    callers_.clear();
    entry = own_entry;
  }
  const std::span<const FrameId> rest = std::span(own_).subspan(entry.is_started ? entry.index : 0);
  if (entry.is_started && !rest.empty()) {
    callers_.push_back(rest.front());
    fold_repetition();
  }
  const StackId joined = stacks_.extend(stacks_.extend(activity, callers_), rest);
  if (joined != StackId::root) return joined;
  return stack != StackId::root ? stack : stacks_.child(stack, frames_.marker(Marker::no_stack));
}

}  // namespace t2s
