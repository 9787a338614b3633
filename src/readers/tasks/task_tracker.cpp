#include "task_tracker.hpp"

#include <algorithm>
#include <utility>

namespace t2s::tasks {

using State = Task::State;

// Time with no sample goes to the code that the scope began in.
void TaskTracker::log_run(ThreadState& thread, Nanos until, bool is_event) {
  const Nanos start = std::exchange(thread.logged_until, std::max(until, thread.logged_until));
  if (thread.scopes.empty() || start >= until) return;
  const Scope& scope = thread.scopes.back();
  const bool is_borrowed = scope.is_borrowed();
  if (scope.has_suspended || (is_borrowed && scope.context.request == 0) ||
      activities_.log_of(scope.context) == nullptr)
    return;
  const Unlinked if_gone = activities_.has_task_events() ? Unlinked::counts_as_await : Unlinked::untraced;
  const StackLink link{scope.origin, scope.context.markers, scope.kind, is_borrowed ? if_gone : Unlinked::in_activity};
  const auto log = [&](Nanos from, Nanos to, AddressStackId stack) {
    if (from >= to) return;
    const Sample whole{thread.id, {}, from, to - from, to_run_stack(stacks_.link(stack, link))};
    for (const Sample& piece : runtime_.cut_at_pauses(whole)) {
      const Nanos at = piece.time.value_or(0);
      activities_.log(scope.context, {at, at + piece.weight, is_borrowed ? Span::Kind::borrowed : Span::Kind::run,
                                      from_run_stack(piece.stack), is_borrowed ? index_of(thread.id) : scope.task});
    }
  };
  const Nanos sampled_until = thread.sample ? std::clamp(thread.sample_end, start, until) : start;
  if (thread.sample) log(start, sampled_until, *thread.sample);
  // Between two events that are close together, a thread has hardly had time to go away and come back.
  constexpr Nanos brief = 2'000'000;
  if (!is_borrowed || (is_event && until - sampled_until < brief)) log(sampled_until, until, AddressStackId::root);
}

void TaskTracker::log_wait(TaskId id, Task& task, TaskId waker) {
  const bool waits = task.state != State::unseen && task.state != State::running;
  if (waits && task.since < now_ && activities_.log_of(task.context) != nullptr) {
    const AddressStackId stack = activities_.awaiting(task.context, task.awaits_at, task.kind);
    activities_.log(task.context, {task.since, now_, Span::Kind::await, stack, id, task.target, waker});
  }
  task.since = now_;
}

void TaskTracker::log_open_spans() {
  for (const TaskId id : tasks_.sorted_ids()) {
    Task& task = tasks_[id];
    if (task.state == State::awaiting || (task.state == State::queued && !task.is_yield)) log_wait(id, task, 0);
  }
  std::vector<ThreadId> ids;
  ids.reserve(threads_.size());
  for (const auto& [id, thread] : threads_) ids.push_back(id);
  std::sort(ids.begin(), ids.end());
  for (const ThreadId id : ids) log_run(threads_[id], now_, false);
}

void TaskTracker::push(ThreadState& thread, Scope scope) {
  // The runtime stops running continuations inline long before this depth, so the ends of these scopes were lost.
  constexpr std::size_t deepest = 1024;
  if (thread.scopes.size() == deepest) thread.scopes.clear();
  if (scope.is_borrowed() && !thread.scopes.empty() && thread.scopes.back().is_borrowed()) thread.scopes.pop_back();
  scope.first_request = scope.context.request;
  thread.scopes.push_back(scope);
  thread.sample.reset();
}

void TaskTracker::pop(ThreadState& thread) {
  const Scope scope = thread.scopes.back();
  thread.scopes.pop_back();
  thread.sample.reset();
  Scope* const outer = thread.scopes.empty() ? nullptr : &thread.scopes.back();
  if (scope.task == 0 || scope.has_suspended) return;
  // A method that returns with no await of its own has either finished, or made the last yield itself.
  if (scope.last_yield != 0)
    activities_.log(scope.context, {now_, now_, Span::Kind::same_method, {}, scope.last_yield, scope.task});
  if (outer != nullptr && outer->task == scope.task) outer->has_suspended = true;
  Task* const task = tasks_.find(scope.task);
  if (task == nullptr || task->state != State::running) return;
  const bool has_finished = task->is_yield || scope.end == Scope::End::task_completed;
  if (has_finished && task->awaiter == 0) return tasks_.erase(scope.task);
  task->state = State::dormant;
  task->since = now_;
  task->target = 0;
  task->awaits_at = task->origin;
}

void TaskTracker::close(ThreadState& thread, Scope::End end, TaskId id) {
  const auto found = std::find_if(thread.scopes.rbegin(), thread.scopes.rend(), [&](const Scope& scope) {
    return scope.end == end && (scope.ends_with == id || end == Scope::End::step_ended);
  });
  if (found == thread.scopes.rend()) return;
  for (auto count = found - thread.scopes.rbegin() + 1; count > 0; --count) pop(thread);
}

// The activity in an event outranks the scope's: code may have started or left one, or been resumed with no event.
void TaskTracker::follow_activity(ThreadState& thread, ActivityId activity, AddressStackId stack) {
  Context context = activities_.context_of(activity);
  for (; !thread.scopes.empty(); pop(thread)) {
    Scope& scope = thread.scopes.back();
    const bool is_sure = !scope.is_borrowed() || scope.kind == LinkKind::timer;
    // Work that outlives its request has no activity in its events any more.
    if (is_sure && context.request == 0 && scope.context.request != 0 && !activities_.is_open(scope.context.request))
      return;
    const bool is_same = context.request == scope.context.request;
    if (scope.is_borrowed() ? is_same : is_same || context.request == scope.first_request || context.request == 0) {
      scope.context = context;
      if (!scope.is_borrowed()) return;
      break;
    }
    if (!scope.is_borrowed()) break;
  }
  if (context.request == 0) return;
  if (thread.scopes.empty() || !thread.scopes.back().is_borrowed())
    push(thread, {.origin = stack, .kind = LinkKind::same_call, .context = context});
  if (SpanLog* const log = activities_.log_of(context)) {
    const auto seen = std::find_if(log->last_seen.begin(), log->last_seen.end(),
                                   [&](const auto& entry) { return entry.first == index_of(thread.id); });
    (seen == log->last_seen.end() ? log->last_seen.emplace_back() : *seen) = {index_of(thread.id), now_};
  }
}

// An origin has no markers, since the work that it starts may go on in another activity.
AddressStackId TaskTracker::origin_at(const ThreadState& thread, AddressStackId stack) {
  if (thread.scopes.empty() || thread.scopes.back().kind == LinkKind::same_call) return stack;
  return add_origin(stacks_, stack, {thread.scopes.back().origin, {}, thread.scopes.back().kind});
}

Task& TaskTracker::create(ThreadState& thread, TaskId id, LinkKind kind, AddressStackId stack) {
  Task& task = (kind == LinkKind::timer ? timers_ : tasks_)[id];
  task.kind = kind;
  task.origin = task.awaits_at = origin_at(thread, stack);
  task.context = thread.scopes.empty() ? Context() : thread.scopes.back().context;
  task.state = State::dormant;
  task.since = now_;
  task.target = 0;
  if (kind == LinkKind::timer || thread.scopes.empty()) return task;
  // The task of Task.Run ends at the first await of an async delegate, whose own task nothing awaits.
  const Scope& scope = thread.scopes.back();
  const bool continues = scope.kind == LinkKind::task && kind == LinkKind::async_method;
  if (scope.task != 0 && scope.task != id)
    activities_.log(task.context,
                    {now_, now_, continues ? Span::Kind::continued : Span::Kind::birth, {}, id, scope.task});
  return task;
}

void TaskTracker::resume(ThreadState& thread, TaskId id, Scope::End end, TaskId ends_with) {
  Scope scope{.end = end, .ends_with = ends_with, .task = id};
  if (Task* const task = tasks_.find(id); task != nullptr && task->state != State::unseen) {
    const auto waker = std::find_if(thread.scopes.rbegin(), thread.scopes.rend(),
                                    [id](const Scope& outer) { return outer.task != 0 && outer.task != id; });
    log_wait(id, *task, waker == thread.scopes.rend() ? 0 : waker->task);
    task->state = State::running;
    scope.origin = task->origin;
    scope.kind = task->kind;
    scope.context = task->context;
  }
  push(thread, scope);
}

void TaskTracker::begin_await(ThreadState& thread, const TaskEvent& event, AddressStackId stack) {
  // Where the event does not name the awaiter, as for a continuation that is no async method, it gets an id of ours.
  const TaskId id = event.awaiter != 0 ? event.awaiter : ~event.task;
  Scope* const scope = thread.scopes.empty() ? nullptr : &thread.scopes.back();
  const Context context = scope == nullptr ? Context() : scope->context;
  Task* task = &tasks_[id];
  const bool serves_next_request =
      scope != nullptr && scope->kind == LinkKind::request && context.request != task->context.request;
  const bool is_own_scope = scope != nullptr && scope->task == id;
  if (task->state == State::unseen || serves_next_request) {
    // A method that is awaited already has been suspended before, and this scope is the end of its yield.
    const Task* const resumed = scope == nullptr ? nullptr : tasks_.find(scope->task);
    const bool had_yielded = task->awaiter != 0 && resumed != nullptr && resumed->is_yield;
    task = &create(thread, id, LinkKind::async_method, stack);
    if (had_yielded) {
      activities_.log(context, {now_, now_, Span::Kind::same_method, {}, scope->task, id});
      scope->has_suspended = true;
    }
  } else {
    log_wait(id, *task, 0);
    task->awaits_at = add_origin(stacks_, stack, {task->origin, {}, LinkKind::async_method});
    if (context.request != 0 || task->context.request == 0 || activities_.is_open(task->context.request))
      task->context = context;
  }
  if (is_own_scope) {
    for (auto own = thread.scopes.rbegin(); own != thread.scopes.rend() && own->task == id; ++own)
      own->has_suspended = true;
  }
  task->state = State::awaiting;
  task->target = event.task;
  Task& target = tasks_[event.task];
  if (target.state == State::unseen) target.since = now_;
  if (target.awaiter == 0) {
    target.awaiter = id;
  } else {
    target.more_awaiters.push_back(id);
  }
}

void TaskTracker::end_wait(ThreadState& thread, TaskId target_id) {
  Task* const target = tasks_.find(target_id);
  if (!thread.blocked_on.empty() && thread.blocked_on.back() == target_id) {
    thread.blocked_on.pop_back();
    if (target != nullptr && target->blocked_threads > 0) --target->blocked_threads;
    return;
  }
  TaskId awaiter = target == nullptr ? 0 : target->awaiter;
  // The event does not say which of several awaiters it resumes. But the task is complete for all of them.
  if (target != nullptr && !target->more_awaiters.empty()) {
    target->more_awaiters.push_back(std::exchange(awaiter, 0));
    for (const TaskId id : target->more_awaiters) {
      Task* const task = tasks_.find(id);
      if (task == nullptr || task->state != State::awaiting || task->target != target_id) continue;
      log_wait(id, *task, 0);
      task->state = State::dormant;
      task->target = 0;
    }
  }
  tasks_.erase(target_id);
  resume(thread, awaiter, Scope::End::continuation_returned, target_id);
}

void TaskTracker::fire_timer(ThreadState& thread, TaskId id) {
  Task* const timer = timers_.find(id);
  if (timer == nullptr) return push(thread, {});
  push(thread, {.origin = timer->origin, .kind = LinkKind::timer, .context = timer->context});
  timer->since = now_;
  if (!timer->repeats) timers_.erase(id);
}

void TaskTracker::start_activity(ThreadState& thread, const TaskEvent& event, AddressStackId stack) {
  if (event.kind == TaskEvent::Kind::request_started) {
    push(thread,
         {.origin = stack, .kind = LinkKind::request, .context = activities_.start(event, thread.id, now_, {})});
    return;
  }
  follow_activity(thread, event.outer_activity, stack);
  const Context context = activities_.start(event, thread.id, now_, origin_at(thread, stack));
  if (!thread.scopes.empty() && (!thread.scopes.back().is_borrowed() || thread.scopes.back().context.request != 0)) {
    if (context.request != 0 || thread.scopes.back().context.request == 0) thread.scopes.back().context = context;
  } else if (context.request != 0 || context.call != AddressStackId::root) {
    push(thread, {.origin = stack, .kind = LinkKind::same_call, .context = context});
  }
}

void TaskTracker::stop_activity(ThreadState& thread, const TaskEvent& event, AddressStackId stack) {
  const std::optional<Context> outside = activities_.outside_of(event);
  if (!outside) return;
  const bool is_request = activities_.context_of(event.activity).request == event.activity;
  follow_activity(thread, event.activity, stack);
  activities_.stop(event.activity, now_, thread.scopes.empty() ? 0 : thread.scopes.back().task);
  if (is_request && !thread.scopes.empty() && thread.scopes.back().is_borrowed()) pop(thread);
  // The code that stops an activity goes on outside it. Its callers further out on this thread may be other work.
  for (auto scope = thread.scopes.rbegin(); scope != thread.scopes.rend(); ++scope) {
    if (scope->context.activity != event.activity) break;
    scope->context = *outside;
    if (Task* const task = tasks_.find(scope->task)) task->context = *outside;
    if (!is_request && (scope + 1 == thread.scopes.rend() || (scope + 1)->task != scope->task)) break;
  }
}

void TaskTracker::add_origin_event(ThreadState& thread, const TaskEvent& event, AddressStackId stack) {
  using Kind = TaskEvent::Kind;
  follow_activity(thread, event.activity, stack);
  Scope* const scope = thread.scopes.empty() ? nullptr : &thread.scopes.back();
  if (event.task == 0) return;
  const Task* const known = tasks_.find(event.task);
  const bool is_new = known == nullptr || known->state == State::unseen;
  switch (event.kind) {
    case Kind::await_began: begin_await(thread, event, stack); break;
    case Kind::block_began:
      thread.blocked_on.push_back(event.task);
      ++tasks_[event.task].blocked_threads;
      if (scope != nullptr && scope->task != 0)
        activities_.log(scope->context, {now_, now_, Span::Kind::joined, {}, scope->task, event.task});
      break;
    case Kind::task_scheduled: {
      Task& task = is_new ? create(thread, event.task, LinkKind::task, stack) : tasks_[event.task];
      task.state = State::queued;
      task.since = now_;
      break;
    }
    case Kind::continuation_created:
    case Kind::method_suspended:
      if (is_new)
        create(thread, event.task, event.kind == Kind::method_suspended ? LinkKind::async_method : LinkKind::task,
               stack);
      break;
    case Kind::yielded: {
      Task& task = create(thread, event.task, LinkKind::async_method, stack);
      task.state = State::queued;
      task.is_yield = true;
      if (scope != nullptr) scope->last_yield = event.task;
      break;
    }
    default: create(thread, event.task, LinkKind::timer, stack).repeats = event.kind == Kind::repeating_timer_set;
  }
}

void TaskTracker::add(const TaskEvent& event, ThreadId thread_id, Nanos time, AddressStackId stack) {
  using Kind = TaskEvent::Kind;
  now_ = std::max(now_, time);
  ThreadState& thread = threads_[thread_id];
  thread.id = thread_id;
  log_run(thread, now_, true);
  if (event.kind < Kind::timer_set) activities_.note_task_event();
  // What a thread did before the edge of an activity says nothing of the time after it.
  if (event.kind == Kind::activity_started || event.kind == Kind::activity_stopped) thread.sample.reset();
  switch (event.kind) {
    case Kind::task_started: resume(thread, event.task, Scope::End::task_completed, event.task); break;
    case Kind::task_completed: close(thread, Scope::End::task_completed, event.task); break;
    case Kind::wait_ended: end_wait(thread, event.task); break;
    case Kind::yield_resumed: resume(thread, event.task, Scope::End::continuation_returned, event.task); break;
    case Kind::continuation_returned: close(thread, Scope::End::continuation_returned, event.task); break;
    case Kind::step_began: resume(thread, event.task, Scope::End::step_ended, event.task); break;
    case Kind::step_ended: close(thread, Scope::End::step_ended, 0); break;
    case Kind::operation_ended:
      if (const Task* const task = tasks_.find(event.task); task != nullptr && task->awaiter == 0)
        tasks_.erase(event.task);
      break;
    case Kind::timer_fired: fire_timer(thread, event.task); break;
    case Kind::request_started:
    case Kind::call_started:
    case Kind::activity_started:
    case Kind::detail_started: start_activity(thread, event, stack); break;
    case Kind::activity_stopped: stop_activity(thread, event, stack); break;
    case Kind::events_lost:
      activities_.note_loss();
      thread.scopes.clear();
      thread.blocked_on.clear();
      break;
    default: add_origin_event(thread, event, stack);
  }
  tasks_.sweep();
  timers_.sweep();
  if (activities_.has_full_log()) {
    log_open_spans();
    activities_.flush_full_logs(now_);
  }
}

void TaskTracker::add_sample(ThreadId thread_id, Nanos start, std::optional<Nanos> length, AddressStackId stack) {
  const auto found = threads_.find(thread_id);
  if (found == threads_.end() || found->second.scopes.empty()) return;
  ThreadState& thread = found->second;
  // With no length, the first sample in a scope also stands for the time before it.
  if (thread.sample || length) log_run(thread, start, false);
  thread.sample = stack;
  thread.sample_end = length ? start + *length : INT64_MAX;
}

AddressStackId TaskTracker::link_sample(ThreadId thread_id, AddressStackId stack) {
  const auto found = threads_.find(thread_id);
  if (found == threads_.end() || found->second.scopes.empty()) return stack;
  const Scope& scope = found->second.scopes.back();
  if (scope.kind == LinkKind::none) return stack;
  return stacks_.link(stack, {scope.origin, scope.context.markers, scope.kind});
}

AddressStackId TaskTracker::link_event(ThreadId thread_id, ActivityId activity, AddressStackId stack) {
  const Context context = activities_.context_of(activity);
  StackLink link{.activity = context.markers,
                 .otherwise = context.request == 0 ? Unlinked::stays : Unlinked::in_activity};
  if (const auto found = threads_.find(thread_id); found != threads_.end() && !found->second.scopes.empty()) {
    const Scope& scope = found->second.scopes.back();
    const bool outlives_request =
        context.request == 0 && !scope.is_borrowed() && !activities_.is_open(scope.context.request);
    if (outlives_request) link.activity = scope.context.markers;
    if (outlives_request || context.request == scope.context.request || context.request == scope.first_request) {
      link.origin = scope.origin;
      link.kind = scope.kind;
    }
  }
  return link == StackLink() ? stack : stacks_.link(stack, link);
}

void TaskTracker::finish(Nanos end) {
  now_ = std::max(now_, end);
  log_open_spans();
  activities_.finish(now_);
}

}  // namespace t2s::tasks
