// Standard error: progress, warnings, errors and the summary. Text is made printable here, whoever composed it.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

#include "trace2speedscope/base/diagnostics.hpp"

namespace t2s::cli {

class Console {
 public:
  Console();

  void set_quiet(bool quiet) { quiet_ = quiet; }

  // Draws a bar on a terminal, once the work has taken half a second. Any thread may call it.
  void progress(std::string_view activity, std::uint64_t done, std::uint64_t total);
  void clear_progress();

  void warnings(const Diagnostics& diagnostics);
  void summary(const Diagnostics& diagnostics);
  void error(std::string_view text);
  void line(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;
  void labelled(std::string_view label, std::string_view colour, std::string_view text);

  std::optional<std::size_t> width_;
  bool coloured_;
  bool quiet_ = false;
  std::mutex mutex_;
  Clock::time_point next_drawing_;
  std::size_t drawn_width_ = 0;
};

}  // namespace t2s::cli
