// Events of the .NET runtime, whose payloads are the same in nettrace and ETL files. The layouts are those of
// ClrEtwAll.man in dotnet/runtime.
#pragma once

#include <optional>
#include <string>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s::clr {

// The same id means different things in the two.
enum class Provider : std::uint8_t { runtime, rundown };

struct Event {
  Provider provider;
  std::uint32_t id;
  Nanos time;
  std::size_t pointer_size;
  ByteCursor payload;
};

// Feeds method and module events into a code map.
class CodeEvents {
 public:
  CodeEvents(CodeMap& code, bool lower_case_modules) : code_(code), lower_case_modules_(lower_case_modules) {}

  static bool wants(Provider provider, std::uint32_t id);
  // Returns whether an address may have changed its owner at the event's time.
  bool read(const Event& event, ProcessId process);

 private:
  void read_method(ByteCursor payload, ProcessId process, Sighting sighting);
  void read_module(ByteCursor payload, ProcessId process, Sighting sighting);

  CodeMap& code_;
  bool lower_case_modules_;
  std::string name_;
  std::string signature_;
};

// An allocation, a throw, or one end of a wait for a lock.
struct Measure {
  enum class Kind : std::uint8_t { allocation, exception, contention_start, contention_stop };
  Kind kind;
  Nanos time = 0;
  std::optional<Weight> weight;  // older runtimes do not say how long a wait was
  std::string type;
};

bool is_measure(Provider provider, std::uint32_t id);
Measure read_measure(const Event& event);

// Turns measures into samples of the metrics alloc, exceptions and contention.
class Metrics {
 public:
  Metrics(ReadContext& context, AddressStacks& stacks);
  // A measure that is not selected has the stack `dropped`. A wait is selected if its start is.
  void add(const Measure& measure, ThreadId thread, StackId stack, Nanos code_changed);
  // The thread was doing something other than waiting for a lock, at that time or later.
  void note_activity(ThreadId thread, Nanos time);
  // A thread that waits may wake and spin, so only many of these show the same.
  void note_cpu_sample(ThreadId thread, Nanos time) {
    if (saw_wait_) count_cpu_sample(thread, time);
  }
  // A wait for a lock that never ended is what explains a hang, so it lasts until the last sample or measure. But one
  // that times out has no end event either, and is left out if its thread was seen to move on.
  void finish();

 private:
  struct Wait {
    Nanos start = 0;
    StackId stack = StackId::root;
    std::uint32_t cpu_samples = 0;
  };

  struct ThreadState {
    std::optional<Wait> wait;
    Nanos last_active = INT64_MIN;
  };

  void count_cpu_sample(ThreadId thread, Nanos time);

  ReadContext& context_;
  AddressStacks& stacks_;
  MetricId allocations_;
  MetricId exceptions_;
  MetricId contention_;
  PairMap<ThreadState> threads_;
  bool saw_wait_ = false;
  std::uint64_t abandoned_waits_ = 0;
};

}  // namespace t2s::clr
