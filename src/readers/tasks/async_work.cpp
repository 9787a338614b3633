#include "async_work.hpp"

#include <algorithm>

namespace t2s::tasks {

TaskTracker* AsyncWork::find_tracker(ThreadId thread) {
  const std::size_t process = index_of(context_.source.threads[index_of(thread)].process);
  return process < trackers_.size() ? trackers_[process].get() : nullptr;
}

TaskTracker& AsyncWork::tracker_of(ThreadId thread) {
  const ProcessId process = context_.source.threads[index_of(thread)].process;
  if (index_of(process) >= trackers_.size()) trackers_.resize(index_of(process) + std::size_t{1});
  std::unique_ptr<TaskTracker>& tracker = trackers_[index_of(process)];
  if (!tracker) tracker = std::make_unique<TaskTracker>(context_, stacks_, runtime_, process);
  return *tracker;
}

AddressStackId AsyncWork::add_sample(ThreadId thread, Nanos start, std::optional<Nanos> length, AddressStackId stack) {
  TaskTracker* const tracker = context_.options.needs.latency ? find_tracker(thread) : nullptr;
  if (tracker != nullptr) tracker->add_sample(thread, start, length, stack);
  return link_sample(thread, stack);
}

AddressStackId AsyncWork::link_sample(ThreadId thread, AddressStackId stack) {
  TaskTracker* const tracker = links_stacks() ? find_tracker(thread) : nullptr;
  return tracker == nullptr ? stack : tracker->link_sample(thread, stack);
}

AddressStackId AsyncWork::link_event(ThreadId thread, ActivityId activity, AddressStackId stack) {
  TaskTracker* const tracker = links_stacks() ? find_tracker(thread) : nullptr;
  return tracker == nullptr ? stack : tracker->link_event(thread, activity, stack);
}

void AsyncWork::finish() {
  const Nanos end = std::max(latest_, context_.tracks.latest());
  for (const auto& tracker : trackers_) {
    if (tracker && lost_events_) tracker->activities().note_loss();
    if (tracker) tracker->finish(end);
  }
  sources_.finish();
}

}  // namespace t2s::tasks
