#include "activities.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace t2s::tasks {

Activities::Activities(ReadContext& context, AddressStacks& stacks, ProcessId process)
    : context_(context), stacks_(stacks) {
  if (!context.options.needs.latency) return;
  latency_.emplace(context, process);
  top_level_log_.emplace();
  awaiting_ = context.source.frames.marker(Marker::awaiting);
  untraced_ = context.source.frames.marker(Marker::other, untraced_frame_name);
}

Context Activities::context_of(ActivityId activity) const {
  const auto found = activity == 0 ? open_.end() : open_.find(activity);
  return found == open_.end() ? Context() : found->second.context;
}

// An activity that starts inside one of its own name, as in a loop whose stops are missing, gets no further frame.
AddressStackId Activities::with_marker(AddressStackId markers, FrameId marker) {
  for (AddressStackId outer = markers; outer != AddressStackId::root; outer = stacks_.parent_of(outer)) {
    if (stacks_[stacks_.leaf_of(outer)] == Address::of_marker(marker)) return outer;
  }
  return below(markers, marker);
}

Context Activities::start(const TaskEvent& event, ThreadId thread, Nanos time, AddressStackId origin) {
  using Kind = TaskEvent::Kind;
  const Context outside = event.kind == Kind::request_started ? Context() : context_of(event.outer_activity);
  Context context = outside;
  context.activity = event.activity;
  if (event.kind == Kind::request_started || event.kind == Kind::activity_started) {
    if (!is_open(context.request)) context = {.activity = event.activity, .request = event.activity};
    context.markers = with_marker(context.markers, event.frame);
    top_level_log_.reset();
  } else if (event.kind == Kind::call_started && latency_) {
    context.call = below(stacks_.link(AddressStackId::root, {origin, {}, LinkKind::async_method}), event.frame);
  }
  if (const auto earlier = open_.find(event.activity); earlier != open_.end()) end(earlier->second, time, 0, false);
  open_[event.activity] = {context, outside, event.kind, event.name, event.frame, thread, time, time};
  return context;
}

// A stop that has no start of its own carries the id of whatever activity is around it.
std::optional<Context> Activities::outside_of(const TaskEvent& stop) const {
  const auto found = open_.find(stop.activity);
  if (found == open_.end() || found->second.name != stop.name) return std::nullopt;
  return found->second.outside;
}

void Activities::stop(ActivityId activity, Nanos time, TaskId task) {
  const auto found = open_.find(activity);
  end(found->second, time, task, true);
  open_.erase(found);
}

void Activities::end(Activity& activity, Nanos time, TaskId task, bool finished) {
  using Kind = TaskEvent::Kind;
  const bool is_request = activity.context.request == activity.context.activity;
  if (latency_ && is_request) flush(activity, time, task);
  // With task events, the awaits inside a call show it, and tell whether the request was waiting for it.
  if (activity.kind == Kind::call_started && !has_task_events_ && log_of(activity.context) != nullptr)
    log(activity.context, {activity.start, time, Span::Kind::call, awaiting(activity.context, {}, LinkKind::none)});
  if (!context_.options.needs.events || activity.kind == Kind::call_started || activity.kind == Kind::detail_started)
    return;
  Events& events = context_.source.events;
  events.requests.push_back({activity.thread, activity.start, time - activity.start,
                             events.texts.intern(context_.source.frames[activity.frame].name), finished, !is_request});
}

void Activities::flush(Activity& request, Nanos time, TaskId task) {
  const AddressStackId unexplained = below(request.context.markers, has_task_events_ ? awaiting_ : untraced_);
  latency_->add_request(request.log, {request.flushed_until, time, unexplained}, task);
  request.flushed_until = time;
}

SpanLog* Activities::log_of(const Context& context) {
  if (!latency_) return nullptr;
  if (context.request == 0) return top_level_log_ && has_task_events_ ? &*top_level_log_ : nullptr;
  const auto found = open_.find(context.request);
  return found == open_.end() ? nullptr : &found->second.log;
}

void Activities::log(const Context& context, const Span& span) {
  SpanLog* const log = log_of(context);
  if (log == nullptr) return;
  Span* const last = log->spans.empty() ? nullptr : &log->spans.back();
  if (last != nullptr && span.kind == Span::Kind::run && last->kind == span.kind && last->task == span.task &&
      last->stack == span.stack && last->end == span.start) {
    last->end = span.end;
    return;
  }
  log->spans.push_back(span);
  has_full_log_ = has_full_log_ || log->spans.size() >= most_spans;
}

AddressStackId Activities::awaiting(const Context& context, AddressStackId origin, LinkKind kind) {
  if (context.call == AddressStackId::root)
    return below(stacks_.link(AddressStackId::root, {origin, context.markers, kind, Unlinked::in_activity}), awaiting_);
  const AddressStackId caller =
      stacks_.link(AddressStackId::root, {stacks_.parent_of(context.call), context.markers, LinkKind::async_method});
  return below(stacks_.child(caller, stacks_[stacks_.leaf_of(context.call)]), awaiting_);
}

void Activities::flush_full_logs(Nanos time) {
  for (auto& [id, activity] : open_) {
    if (activity.log.spans.size() >= most_spans) flush(activity, time, 0);
  }
  if (top_level_log_ && top_level_log_->spans.size() >= most_spans)
    latency_->add_top_level_tasks(*top_level_log_, below(AddressStackId::root, awaiting_));
  has_full_log_ = false;
}

void Activities::note_code_change(Nanos time) {
  if (latency_) latency_->note_code_change(time);
}

// A request that never ended is what explains a hang, so it lasts to the end of the trace. But if events were lost, its
// stop may be among them, and it ends where it was last seen to run.
void Activities::finish(Nanos end_of_trace) {
  std::vector<Activity*> left;
  left.reserve(open_.size());
  for (auto& [id, activity] : open_) left.push_back(&activity);
  // The latest come first, so that a call is in the log of its request before that is read.
  std::sort(left.begin(), left.end(), [](const Activity* a, const Activity* b) {
    return std::tie(a->start, a->context.activity) > std::tie(b->start, b->context.activity);
  });
  for (Activity* activity : left) {
    Nanos last_seen = activity->flushed_until;
    for (const Span& span : activity->log.spans) {
      if (span.kind == Span::Kind::run || span.kind == Span::Kind::await) last_seen = std::max(last_seen, span.start);
    }
    for (const auto& [thread, time] : activity->log.last_seen) last_seen = std::max(last_seen, time);
    end(*activity, lost_events_ ? last_seen : std::max(end_of_trace, activity->start), 0, false);
  }
  if (top_level_log_) latency_->add_top_level_tasks(*top_level_log_, below(AddressStackId::root, awaiting_));
}

}  // namespace t2s::tasks
