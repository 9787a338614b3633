#include "event_sources.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "task_library.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::tasks {
namespace {

// The activities of these are the inner workings of a request or a connection, or only carry other events.
bool logs_details(std::string_view provider) {
  constexpr std::array<std::string_view, 9> prefixes{"System.",
                                                     "Microsoft.Windows.",
                                                     "Private.",
                                                     "Microsoft-System-",
                                                     "Microsoft-Windows-",
                                                     "Microsoft-AspNetCore-",
                                                     "Microsoft.AspNetCore.",
                                                     "Microsoft-Extensions-",
                                                     "Microsoft-Diagnostics-"};
  return std::any_of(prefixes.begin(), prefixes.end(), [&](auto prefix) { return provider.starts_with(prefix); });
}

}  // namespace

ActivityId activity_id_of(std::string_view guid) {
  if (guid.empty()) return 0;
  ByteCursor halves(guid);
  return (halves.u64() | halves.u64()) == 0 ? 0 : hash_text(guid) | 1;
}

EventSources::TypeId EventSources::define(EventDescription description) {
  const Needs& needs = context_.options.needs;
  Type& type = types_.emplace_back(Type{std::move(description)});
  const bool links_work = needs.readable || needs.latency;
  if (type.description.provider == task_provider) {
    type.family = Family::tasks;
    type.is_wanted = links_work && is_task_event(type.description.id);
    context_.source.events.may_have_latency = true;
    if (is_task_event(type.description.id)) context_.source.events.set_recorded(EventKind::tasks);
  } else if (type.description.provider == framework_provider) {
    type.family = Family::timers;
    type.is_wanted = links_work && is_timer_event(type.description.id);
  } else {
    classify_activity(type);
    type.is_wanted = needs.events || (links_work && type.family == Family::activity);
  }
  return static_cast<TypeId>(types_.size() - 1);
}

// An EventSource takes an event for a start or a stop by its opcode, or else by the end of its name.
void EventSources::classify_activity(Type& type) {
  using Kind = TaskEvent::Kind;
  const EventDescription& description = type.description;
  std::string_view name = description.name;
  Opcode opcode = description.opcode;
  if (opcode != Opcode::stop && remove_suffix(name, "Start")) opcode = Opcode::start;
  if (opcode != Opcode::start && remove_suffix(name, "Stop")) opcode = Opcode::stop;
  if (opcode == Opcode::none) return;
  if (!remove_suffix(name, "Begin")) remove_suffix(name, "End");
  type.family = Family::activity;
  type.activity_name = activity_names_.intern(formatted("{}/{}", description.provider, name));
  const bool is_hosting =
      description.provider == hosting_provider || description.provider == "Microsoft-AspNetCore-Hosting";
  type.has_span = (is_hosting && name == "Request") || !logs_details(description.provider);
  if (opcode == Opcode::stop) {
    type.activity_kind = Kind::activity_stopped;
  } else if (name == "Request" && (is_hosting || description.provider == http_provider)) {
    type.activity_kind = is_hosting ? Kind::request_started : Kind::call_started;
  } else {
    type.activity_kind = logs_details(description.provider) ? Kind::detail_started : Kind::activity_started;
  }
  if (type.activity_kind == Kind::request_started) context_.source.events.may_have_latency = true;
}

TaskEvent EventSources::read(TypeId id, const SourceEvent& event) {
  const Type& type = types_[id];
  TaskEvent read;
  if (type.family == Family::tasks) read = read_task_event(type.description.id, event.payload);
  if (type.family == Family::timers) read = read_timer_event(type.description.id, event.payload);
  if (type.family == Family::activity) read = read_activity(type, event);
  if (type.family == Family::instant) add_instant(type, event);
  read.activity = event.activity;
  return read;
}

TaskEvent EventSources::read_activity(const Type& type, const SourceEvent& event) {
  using Kind = TaskEvent::Kind;
  const Kind kind = type.activity_kind;
  const bool is_shown_whole = kind == Kind::request_started || kind == Kind::activity_started;
  if (kind == Kind::request_started) ++(event.activity == 0 ? starts_without_id_ : starts_with_id_);
  if (is_shown_whole && event.activity != 0) context_.source.events.set_recorded(EventKind::requests);
  // A span on the timeline has no room for fields, so its events are instants too if those were asked for.
  if (event.activity == 0 || !type.has_span || context_.options.needs.event_payloads) add_instant(type, event);
  if (event.activity == 0) return {};
  const bool has_frame = is_shown_whole || kind == Kind::call_started;
  return {.kind = kind,
          .name = type.activity_name,
          .frame = has_frame ? frame_of(type, event.payload) : FrameId::invalid,
          .outer_activity = event.related_activity};
}

FrameId EventSources::frame_of(const Type& type, ByteCursor payload) {
  constexpr std::size_t most_recent_frames = 4096;
  if (recent_frames_.values().size() == most_recent_frames) recent_frames_ = {};
  PairKey key = type.activity_kind == TaskEvent::Kind::activity_started ? PairKey() : fingerprint_of(payload.rest());
  key.first += type.activity_name;
  return recent_frames_.find_or_make(key, [&] {
    FrameTable& frames = context_.source.frames;
    const auto field = [&](std::string_view name) { return read_field(type.description.fields, payload, name); };
    if (type.activity_kind == TaskEvent::Kind::call_started)
      return frames.marker(Marker::other, trim(formatted("HTTP {}", field("host"))));
    if (type.activity_kind == TaskEvent::Kind::request_started)
      return frames.marker(Marker::request, trim(request_names_.name_of(field("method"), field("path"))));
    return frames.marker(Marker::request, activity_names_[type.activity_name]);
  });
}

void EventSources::add_instant(const Type& type, const SourceEvent& event) {
  const Needs& needs = context_.options.needs;
  if (!needs.events) return;
  Events& events = context_.source.events;
  const EventDescription& description = type.description;
  events.instants.push_back({event.thread, event.time,
                             events.texts.intern(formatted("{}/{}", description.provider, description.name)),
                             needs.event_payloads ? read_fields(description.fields, event.payload) : FieldValues()});
}

void EventSources::finish() {
  if (starts_without_id_ == 0 || starts_with_id_ > 0) return;
  context_.diagnostics.warn(formatted(
      "{} cannot be followed, since their events have no activity ids; record with `record --events async`, or add "
      "the provider {}:0x80:4",
      format_count(starts_without_id_, "request"), task_provider));
}

}  // namespace t2s::tasks
