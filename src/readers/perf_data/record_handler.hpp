// Takes the kernel's records in the order of time: it follows the threads and their mappings, and passes samples on.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "readers/perf/sample_sink.hpp"
#include "stack_maker.hpp"
#include "trace2speedscope/base/error.hpp"

namespace t2s::perf {

class RecordHandler {
 public:
  RecordHandler(ReadContext& context, const Description& description, const Listing& companions);

  // A record that is too short for its fields is skipped and counted.
  void add(const Record& record, const EventAttribute& event);
  void skip(const Error& cause) { unreadable_.add(cause.message()); }
  void finish();

 private:
  // Samples wait here, since their stacks are added faster together. Any other record ends the wait.
  struct QueuedSample {
    Header header;
    std::optional<TracedSwitch> traced;
    std::uint64_t offset = 0;
    bool has_stack = false;
  };
  void add_queued_samples();
  void add_sample(const Record& record, const EventAttribute& event);
  void add_group_samples(const SampleRecord& sample, const EventAttribute& event, std::optional<StackId> stack);
  void add_side_record(const Record& record, const EventAttribute& event);
  void add_task_record(const Record& record, Header header);
  void add_lost_samples(const Record& record, const Header& header);
  std::string_view name_of(const EventAttribute& event);
  std::string_view thread_name(std::optional<std::int64_t> tid);

  ReadContext& context_;
  const Description& description_;
  UnnamedStacks& unnamed_;
  Mappings mappings_;
  SampleSink sink_;
  StackMaker stacks_;
  std::vector<QueuedSample> queued_;
  std::unordered_map<const EventAttribute*, std::string> event_names_;
  std::unordered_map<std::int64_t, std::string> thread_names_;  // by tid
  PairMap<std::uint64_t> counter_values_;
  std::uint64_t lost_from_buffers_ = 0;
  std::uint64_t lost_in_all_ = 0;
  Tally unreadable_;
};

}  // namespace t2s::perf
