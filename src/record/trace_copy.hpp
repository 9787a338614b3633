// Copies a trace as it arrives, and finds the place for our notes: after its last whole block. What follows that block
// is the end mark, or the start of a block that was cut off, so a whole trace stays whole and a cut one stays cut.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "notes.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

class TraceCopy {
 public:
  explicit TraceCopy(Write write) : write_(std::move(write)) {}

  void add(std::string_view bytes);
  // A stream whose framing is not understood is copied as it is, without the notes.
  void finish(const Notes& notes);

  // When the last event before the rundown happened, if the trace has a rundown. The runtime's clock is the system's
  // steady one; for an app on another device the result means nothing.
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> end_of_events() const;

 private:
  std::size_t whole_header(std::string_view bytes);
  std::size_t whole_block(std::string_view bytes);
  void note_times(std::string_view name, std::string_view content);

  Write write_;
  std::string held_;
  std::uint64_t offset_ = 0;  // of held_ in the trace
  bool is_understood_ = true;
  std::uint64_t ticks_per_second_ = 0;
  std::uint64_t last_ticks_ = 0;
  std::optional<std::uint64_t> ticks_before_rundown_;
};

}  // namespace t2s::record
