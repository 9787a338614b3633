// What the events of a trace mean, whichever version of the container carried them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loss_counter.hpp"
#include "note_reader.hpp"
#include "readers/clr/code_events.hpp"
#include "readers/clr/entry_points.hpp"
#include "readers/clr/metrics.hpp"
#include "records.hpp"
#include "rundown_check.hpp"
#include "sample_timer.hpp"
#include "source_events.hpp"
#include "stack_store.hpp"
#include "system_events.hpp"
#include "thread_table.hpp"
#include "trace2speedscope/readers/wall_time.hpp"
#include "trace_header.hpp"

namespace t2s::nettrace {

class EventHandler {
 public:
  EventHandler(ReadContext& context, const TraceHeader& header);

  void define(const EventDefinition& definition);
  void handle(const Record& record);

  // `thread` had written this many events by the time of a sequence point.
  void check_sequence(std::uint64_t thread, std::uint32_t last_number);
  void pass_sequence_point();
  // Events that cannot be read leave a gap, as lost ones do.
  void note_unread_events() { timer_.note_loss(); }

  // `ended_whole` is false for a trace that stops short of its end mark.
  void finish(bool ended_whole);

  StackStore& stacks() { return stacks_; }
  LossCounter& losses() { return losses_; }
  ThreadTable& threads() { return threads_; }
  SourceEvents& source_events() { return source_events_; }

 private:
  enum class Kind : std::uint8_t {
    undefined,
    ignored,
    sample,  // of the runtime's sample profiler
    code,
    entry_point,
    metric,
    runtime_activity,  // of use to clr::RuntimeEvents alone
    type_names,
    runtime_version,
    rundown_border,
    process,
    note,    // from `record`
    source,  // of an EventSource
    // These come from the kernel, in version 6.
    system,
    cpu_sample,
    context_switch,
  };
  struct EventType {
    Kind kind = Kind::undefined;
    clr::Provider clr_provider = clr::Provider::runtime;
    std::uint32_t event_id = 0;
    std::uint32_t provider = 0;  // an id in providers_
    bool is_runtime_activity = false;
    tasks::EventSources::TypeId source_type = 0;
  };

  static Kind kind_of(const EventDefinition& definition, clr::Provider clr_provider);
  void note_loss(std::uint64_t thread, std::uint32_t count);
  void add_sample(const Record& record, Nanos time);
  void dispatch(const EventType& type, const Record& record, Nanos time);
  void add_kernel_sample(Kind kind, const Record& record, Nanos time);
  void note_code_change(Nanos time);
  void report_losses();
  void report_samples();
  [[nodiscard]] std::string describe_content() const;

  ReadContext& context_;
  TraceHeader header_;
  UnnamedStacks& unnamed_;
  MetricId cpu_;
  MetricId wall_;
  StackStore stacks_;
  ThreadTable threads_;
  clr::RuntimeEvents runtime_events_;
  clr::Metrics metrics_;
  SourceEvents source_events_;
  SampleTimer timer_;
  WallTime wall_time_;
  clr::CodeEvents code_events_;
  SystemEvents system_events_;
  NoteReader notes_{context_.source};
  clr::EntryPoints entry_points_;
  RundownCheck rundown_;

  PairMap<EventType> types_;
  // Events come in long rows of one type, so the last one is remembered.
  std::optional<std::uint32_t> current_id_;
  EventType current_type_;
  TextTable providers_;
  std::vector<std::uint64_t> provider_counts_;
  LossCounter losses_;
  std::optional<std::uint64_t> sampler_thread_;
  Nanos code_changed_ = INT64_MIN;
  bool saw_metric_event_ = false;
  bool saw_switch_ = false;
  std::uint64_t samples_ = 0;
  std::uint64_t cut_stacks_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t lost_other_events_ = 0;
  Tally unreadable_events_;
};

}  // namespace t2s::nettrace
