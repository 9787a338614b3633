#include "console.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::cli {

using namespace std::chrono_literals;

Console::Console()
    : width_(terminal_width(Stream::error)),
      coloured_(width_ && environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb"),
      next_drawing_(Clock::now() + 500ms) {}

void Console::progress(std::string_view activity, std::uint64_t done, std::uint64_t total) {
  if (!width_ || quiet_) return;
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + 100ms;
  constexpr std::uint64_t cells = 30;
  std::string text = formatted("{} {}", printable(activity), format_size(done));
  if (total > 0) {
    const std::uint64_t percent = std::min(done, total) * 100 / total;
    text = formatted("{} [{:<{}}] {}%", printable(activity), std::string(percent * cells / 100, '='), cells, percent);
  }
  text = clip_back(text, *width_ - 1);
  const std::size_t width = display_width(text);
  // Blanks cover what is left of a longer line.
  if (drawn_width_ > width) text.append(drawn_width_ - width, ' ');
  drawn_width_ = width;
  write_standard_error("\r" + text);
}

void Console::clear_progress() {
  const std::lock_guard lock(mutex_);
  if (drawn_width_ > 0) write_standard_error("\r" + std::string(std::exchange(drawn_width_, 0), ' ') + "\r");
}

void Console::warnings(const Diagnostics& diagnostics) {
  for (const Diagnostic& entry : diagnostics.entries()) {
    if (entry.severity != Severity::note) labelled("warning", "33", entry.text);
  }
}

void Console::summary(const Diagnostics& diagnostics) {
  for (const Diagnostic& entry : diagnostics.entries()) {
    if (entry.severity == Severity::note && !quiet_) line(entry.text);
  }
}

void Console::error(std::string_view text) { labelled("error", "31", text); }

void Console::line(std::string_view text) {
  clear_progress();
  write_standard_error(printable(text) + "\n");
}

void Console::labelled(std::string_view label, std::string_view colour, std::string_view text) {
  clear_progress();
  write_standard_error(coloured_ ? formatted("\x1b[1;{}m{}:\x1b[0m ", colour, label) : formatted("{}: ", label));
  line(text);
}

}  // namespace t2s::cli
