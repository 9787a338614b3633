// The events of EventSources in a nettrace file. A file is in order only within each thread, so they wait here until a
// sequence point, and so do the runtime's events that need a logical stack.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "readers/clr/metrics.hpp"
#include "readers/tasks/async_work.hpp"
#include "records.hpp"
#include "stack_store.hpp"

namespace t2s::nettrace {

class SourceEvents {
 public:
  SourceEvents(ReadContext& context, AddressStacks& stacks, clr::RuntimeEvents& runtime, clr::Metrics& metrics)
      : work_(context, stacks, runtime), metrics_(metrics) {}

  tasks::EventSources& sources() { return work_.sources(); }
  void read_labels(ByteCursor content);

  // Between two calls of flush(), these may come in any order of time.
  void add(tasks::EventSources::TypeId type, const Record& record, ThreadId thread, Nanos time, StackStore& stacks);
  void add_metric_event(clr::MetricEvent event, const Record& record, const clr::EventOrigin& origin);
  void note_loss(ThreadId thread);

  // First sort(), then ask for the logical stacks of the samples in the order of time, and then flush().
  [[nodiscard]] bool is_active() const { return is_active_; }
  void sort();
  AddressStackId link_sample(ThreadId thread, Nanos time, AddressStackId stack);
  void flush(Nanos code_changed);
  void finish() { work_.finish(); }

 private:
  struct ActivityIds {
    tasks::ActivityId own = 0;
    tasks::ActivityId related = 0;
  };
  struct Waiting {
    Nanos time = 0;
    ThreadId thread{};
    AddressStackId stack = AddressStackId::root;
    tasks::TaskEvent event;  // of the kind `none`, its `task` is an index in metric_events_
  };

  [[nodiscard]] ActivityIds activities_of(const Record& record) const;
  void pass_on_until(Nanos time);

  tasks::AsyncWork work_;
  clr::Metrics& metrics_;
  bool is_active_ = false;
  std::unordered_map<std::uint32_t, ActivityIds> labels_;
  std::vector<Waiting> waiting_;
  std::size_t passed_on_ = 0;
  std::vector<std::pair<clr::MetricEvent, clr::EventOrigin>> metric_events_;
  std::vector<Nanos> latest_;  // by thread
};

}  // namespace t2s::nettrace
