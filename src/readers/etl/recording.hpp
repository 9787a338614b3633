// Takes the events of one recording in the order of time, and hands each to the table that it concerns. Samples go one
// way: this class puts them in the StackJoiner's queues, and takes them from there to the SampleMaker.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "image_table.hpp"
#include "profile_sources.hpp"
#include "readers/clr/code_events.hpp"
#include "sample_maker.hpp"
#include "script_events.hpp"
#include "source_types.hpp"
#include "stack_fragments.hpp"
#include "stack_joiner.hpp"

namespace t2s::etl {

class Recording {
 public:
  Recording(ReadContext& context, TickClock clock);

  static bool wants(const Event& event);
  // For a command that has a use for the events of EventSources.
  static bool wants_with_sources(const Event& event) { return event.source == Source::provider || wants(event); }
  // Windows does not say whose events it has lost, or when.
  void note_loss() { samples_.async_work().note_loss(); }
  void read(std::span<const PreparedEvent> events);
  void finish(std::uint64_t event_count);

 private:
  void read(const PreparedEvent& prepared);
  void read_other(Event event);
  void read_kernel(const Event& event);
  void read_clr(const Event& event, const ModernHeader& header);
  void read_clr_activity(const Event& event, const clr::Event& parsed);
  void read_clr_stack(const Event& event);
  void read_source_event(const Event& event, const ModernHeader& header);
  void read_counter_sample(const Event& event);
  void read_switch(const Event& event);
  [[nodiscard]] Nanos time_of(const Event& event) const;
  Nanos note_code_change(const Event& event);
  void drain_long_queues();
  void drain_tasks(std::optional<std::uint64_t> before_ticks);
  void report(std::uint64_t event_count);

  ReadContext& context_;
  TickClock clock_;
  UnnamedStacks& unnamed_;
  TaskTable tasks_;
  ImageTable images_;
  ProfileSources sources_;
  StackFragments fragments_;
  StackJoiner joiner_;
  SampleMaker samples_;
  clr::CodeEvents code_events_;
  ScriptEvents scripts_;
  SourceTypes source_types_;
  std::size_t drain_tasks_above_ = 0;
  std::uint64_t ticks_at_last_drain_ = 0;

  std::set<std::string> runtimes_;
  Tally unreadable_events_;
  std::uint64_t idle_samples_ = 0;
  bool saw_compact_switches_ = false;
};

}  // namespace t2s::etl
