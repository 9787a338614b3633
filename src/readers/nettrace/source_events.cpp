#include "source_events.hpp"

#include <algorithm>
#include <utility>

namespace t2s::nettrace {

void SourceEvents::read_labels(ByteCursor content) {
  enum Label : std::uint8_t { activity = 1, related, trace, span, text, number, opcode, keywords, level, version };
  constexpr std::uint8_t is_last = 0x80;
  std::uint32_t id = content.u32();
  for (std::uint32_t lists = content.u32(); lists > 0; --lists, ++id) {
    ActivityIds& ids = labels_[id] = {};
    for (std::uint8_t kind = 0; (kind & is_last) == 0;) {
      kind = content.u8();
      switch (kind & ~is_last) {
        case activity: ids.own = tasks::activity_id_of(content.bytes(guid_size)); break;
        case related: ids.related = tasks::activity_id_of(content.bytes(guid_size)); break;
        case trace: content.skip(guid_size); break;
        case span:
        case keywords: content.u64(); break;
        case text:
        case number:
          read_text(content);
          (kind & ~is_last) == text ? read_text(content).size() : content.varint();
          break;
        case opcode:
        case level:
        case version: content.u8(); break;
        default: return;  // its size is unknown
      }
    }
  }
}

SourceEvents::ActivityIds SourceEvents::activities_of(const Record& record) const {
  if (record.labels == 0)
    return {tasks::activity_id_of(record.activity), tasks::activity_id_of(record.related_activity)};
  const auto found = labels_.find(record.labels);
  return found == labels_.end() ? ActivityIds() : found->second;
}

void SourceEvents::add(tasks::EventSources::TypeId type, const Record& record, ThreadId thread, Nanos time,
                       StackStore& stacks) {
  const ActivityIds ids = activities_of(record);
  const tasks::TaskEvent event = sources().read(type, {thread, time, ids.own, ids.related, record.payload});
  if (event.kind == tasks::TaskEvent::Kind::none) return;
  is_active_ = true;
  waiting_.push_back({time, thread, event.is_origin() ? stacks.use(record.stack_id) : AddressStackId::root, event});
  if (index_of(thread) >= latest_.size()) latest_.resize(index_of(thread) + std::size_t{1});
  latest_[index_of(thread)] = time;
}

void SourceEvents::add_metric_event(clr::MetricEvent event, const Record& record, const clr::EventOrigin& origin) {
  // An event may name a request whose start is further on in the file.
  const tasks::ActivityId activity = work_.links_stacks() ? activities_of(record).own : 0;
  if (!is_active_ && activity == 0 && metric_events_.empty()) return metrics_.add(event, origin);
  waiting_.push_back({event.time,
                      origin.thread,
                      origin.stack,
                      {.task = static_cast<std::uint32_t>(metric_events_.size()), .activity = activity}});
  metric_events_.emplace_back(std::move(event), origin);
}

// All that is known of the lost events is that they followed the thread's last one.
void SourceEvents::note_loss(ThreadId thread) {
  const Nanos time = index_of(thread) < latest_.size() ? latest_[index_of(thread)] : 0;
  waiting_.push_back({time, thread, AddressStackId::root, {.kind = tasks::TaskEvent::Kind::events_lost}});
}

void SourceEvents::sort() {
  const auto earlier = [](const Waiting& a, const Waiting& b) { return a.time < b.time; };
  if (!std::is_sorted(waiting_.begin(), waiting_.end(), earlier))
    std::stable_sort(waiting_.begin(), waiting_.end(), earlier);
}

void SourceEvents::pass_on_until(Nanos time) {
  for (; passed_on_ < waiting_.size() && waiting_[passed_on_].time <= time; ++passed_on_) {
    const Waiting& next = waiting_[passed_on_];
    if (next.event.kind != tasks::TaskEvent::Kind::none) {
      work_.add(next.event, next.thread, next.time, next.stack);
      continue;
    }
    auto& [event, origin] = metric_events_[next.event.task];
    origin.stack = work_.link_event(next.thread, next.event.activity, next.stack);
    metrics_.add(event, origin);
  }
}

AddressStackId SourceEvents::link_sample(ThreadId thread, Nanos time, AddressStackId stack) {
  pass_on_until(time);
  return work_.add_sample(thread, time, std::nullopt, stack);
}

void SourceEvents::flush(Nanos code_changed) {
  pass_on_until(INT64_MAX);
  waiting_.clear();
  passed_on_ = 0;
  metric_events_.clear();
  labels_.clear();
  work_.note_code_change(code_changed);
}

}  // namespace t2s::nettrace
