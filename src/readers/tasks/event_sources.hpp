// Reads the events of EventSources, for nettrace and ETL alike. Those of the task library and of activities become
// TaskEvents, and the rest become instants on the timeline.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "event_fields.hpp"
#include "request_names.hpp"
#include "task_event.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::tasks {

constexpr std::string_view task_provider = "System.Threading.Tasks.TplEventSource";
constexpr std::string_view framework_provider = "System.Diagnostics.Eventing.FrameworkEventSource";
constexpr std::string_view hosting_provider = "Microsoft.AspNetCore.Hosting";
constexpr std::string_view http_provider = "System.Net.Http";

// `guid` has 16 bytes, or none.
ActivityId activity_id_of(std::string_view guid);

struct SourceEvent {
  ThreadId thread{};
  Nanos time = 0;
  ActivityId activity = 0;
  ActivityId related_activity = 0;
  ByteCursor payload{{}};
};

class EventSources {
 public:
  using TypeId = std::uint32_t;

  explicit EventSources(ReadContext& context) : context_(context) {}

  // Also notes in the source what the trace has recorded.
  TypeId define(EventDescription description);
  // Whether the command has any use for events of this type.
  [[nodiscard]] bool wants(TypeId type) const { return types_[type].is_wanted; }
  // The result's kind is `none` for an event that says nothing of tasks or activities.
  TaskEvent read(TypeId id, const SourceEvent& event);
  void finish();

 private:
  enum class Family : std::uint8_t { tasks, timers, activity, instant };
  struct Type {
    EventDescription description;
    Family family = Family::instant;
    TaskEvent::Kind activity_kind = TaskEvent::Kind::none;
    std::uint32_t activity_name = 0;  // an id in activity_names_
    bool has_span = false;            // whether the timeline shows its activity as a Request
    bool is_wanted = false;
  };

  void classify_activity(Type& type);
  TaskEvent read_activity(const Type& type, const SourceEvent& event);
  FrameId frame_of(const Type& type, ByteCursor payload);
  void add_instant(const Type& type, const SourceEvent& event);

  ReadContext& context_;
  std::vector<Type> types_;
  TextTable activity_names_;
  RequestNames request_names_;
  // The frames of the latest starts, by the fingerprint of their payload.
  PairMap<FrameId> recent_frames_;
  std::uint64_t starts_with_id_ = 0;
  std::uint64_t starts_without_id_ = 0;
};

}  // namespace t2s::tasks
