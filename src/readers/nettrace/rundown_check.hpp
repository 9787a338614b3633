// Before version 6, a trace names its code in a rundown that is written last. This class follows that rundown, in order
// to say why names are missing.
#pragma once

#include <cstdint>
#include <string_view>

#include "trace2speedscope/base/diagnostics.hpp"

namespace t2s::nettrace {

class RundownCheck {
 public:
  // What the rest of the trace showed.
  struct Evidence {
    bool ended_whole = false;  // the file has its end mark
    bool has_stacks = false;
    bool has_methods = false;
    bool has_runtime_version = false;
  };

  // Takes the id of each event of the rundown's provider.
  void note_event(std::uint32_t id);
  // Events are missing just before the next one of the rundown's provider.
  void note_loss() { lost_events_ = lost_events_ || (began_ && !completed_); }

  [[nodiscard]] bool is_whole() const { return completed_ && !lost_events_; }
  // NativeAOT writes a rundown too, but with no methods in it and without the runtime's version.
  [[nodiscard]] bool suggests_native_aot(const Evidence& evidence) const {
    return completed_ && !lost_events_ && !evidence.has_methods && !evidence.has_runtime_version;
  }
  void report(const Evidence& evidence, Diagnostics& diagnostics) const;

  static constexpr std::string_view native_aot_advice =
      "Record a NativeAOT program with `perf record -g` on Linux, or with PerfView on Windows, which take the names "
      "from its symbols";

 private:
  [[nodiscard]] std::string_view fault(const Evidence& evidence) const;

  bool began_ = false;
  bool completed_ = false;
  bool lost_events_ = false;
};

}  // namespace t2s::nettrace
