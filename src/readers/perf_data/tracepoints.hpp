// The formats of tracepoints, as far as wall time needs them: every name, and the layout of sched:sched_switch.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/perf/header.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::perf {

class Tracepoints {
 public:
  // Takes the copy of the kernel's format files that perf calls tracing data.
  void read(ByteCursor bytes);
  void set_name(std::uint64_t id, std::string_view name) { names_[id] = name; }

  // Empty for an id that is not described.
  [[nodiscard]] std::string_view name_of(std::uint64_t id) const;
  // Nothing if the layout is not known, or does not fit the payload.
  [[nodiscard]] std::optional<TracedSwitch> read_switch(std::string_view payload) const;

 private:
  struct StateLetter {
    std::uint64_t bit;
    char letter;
  };
  void read_format(std::string_view system, std::string_view text);
  void read_switch_format(std::string_view text);

  std::map<std::uint64_t, std::string> names_;
  // Where the fields of a switch stand in its payload. Each is read as 32 bits.
  std::optional<std::uint32_t> previous_tid_;
  std::optional<std::uint32_t> previous_state_;
  std::optional<std::uint32_t> next_tid_;
  // The bits of a thread's state have changed between kernels, so their letters come from the format.
  std::vector<StateLetter> states_;
};

}  // namespace t2s::perf
