// Takes the events of one recording in the order of time, and hands each to the table that it concerns.
#pragma once

#include "image_table.hpp"
#include "sample_maker.hpp"

namespace t2s::etl {

class Recording {
 public:
  Recording(ReadContext& context, TickClock clock);

  static bool wants(const Event& event);
  // `fingerprints` has StackJoiner::fingerprint_piece() of each event.
  void read(std::span<const Event> events, std::span<const PairKey> fingerprints);
  void finish(std::uint64_t event_count);

 private:
  void read(const Event& event, PairKey fingerprint);
  void read_kernel(const Event& event, PairKey fingerprint);
  void read_clr(const Event& event);
  void read_sample(const Event& event);
  void read_switch(const Event& event);
  [[nodiscard]] Nanos time_of(const Event& event) const;
  Nanos note_code_change(const Event& event);
  bool release(ThreadId thread, std::span<const Moment> moments);
  void report(std::uint64_t event_count);

  ReadContext& context_;
  TickClock clock_;
  UnnamedStacks& unnamed_;
  TaskTable tasks_;
  ImageTable images_;
  SampleMaker samples_;
  StackJoiner joiner_;
  clr::CodeEvents code_events_;

  Tally unreadable_events_;
  std::uint64_t idle_samples_ = 0;
  bool failed_ = false;
  bool saw_compact_switches_ = false;
};

}  // namespace t2s::etl
