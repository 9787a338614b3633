#include "trace2speedscope/readers/text_formats.hpp"

#include <string>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// A line may have megabytes, and only this much of it is decoded for a message.
constexpr std::size_t most_quoted_bytes = 400;

// The part before the mark in "module!function". Names have exclamation marks for other reasons too: C++'s operator!=,
// Ruby's "save! - order.rb:12", Julia's "push!(::Vector)" and Rust's macros.
std::string_view module_in(std::string_view name) {
  std::string_view unnamed_module = name;
  if (remove_suffix(unnamed_module, "!?")) return unnamed_module;
  std::string_view function = name;
  const std::string_view module = take_until(function, '!');
  if (function.empty() || module.find_first_of(" (<:#") != npos || module == "operator") return {};
  const bool ends_a_name =
      contains(" =(;:,)", function.substr(0, 1)) && !function.starts_with("(anonymous") && !function.starts_with("::");
  return ends_a_name ? std::string_view() : module;
}

Marker marker_in(std::string_view name) {
  if (const Marker marker = marker_named(name); marker != Marker::none) return marker;
  if (name.starts_with('[') && name.ends_with(']')) return Marker::other;
  if (name.starts_with("Thread (")) return Marker::thread;
  return name.starts_with("Process ") ? Marker::process : Marker::none;
}

}  // namespace

std::string excerpt_of(std::string_view text, std::size_t width) {
  return clip_back(printable(text.substr(0, most_quoted_bytes)), width);
}

void UnreadableLines::add(std::uint64_t line_number, std::string_view line, std::uint64_t count) {
  if (count > 0 && lines_.count == 0) {
    lines_.first =
        formatted("line {}: \"{}\"", line_number, clip_back(valid_utf8(trim(line.substr(0, most_quoted_bytes))), 60));
    // The quotation cannot show this cause.
    if (contains(line, no_break_space)) lines_.first += ", which has a no-break space";
  }
  lines_.count += count;
}

void UnreadableLines::refuse_if_most(std::uint64_t readable_lines, std::string_view format) const {
  // A prompt, a title and a warning may stand above even the shortest profile.
  constexpr std::uint64_t stray_lines = 4;
  if (lines_.count <= readable_lines || lines_.count <= stray_lines) return;
  throw Error(
      formatted("is in an unknown format: it resembles {0} text, but {1} of its {2} cannot be read as that; the first "
                "is {3}. --input-format {0} reads the rest",
                format, format_count(lines_.count), format_count(lines_.count + readable_lines, "line"), lines_.first));
}

void UnreadableLines::report(Diagnostics& diagnostics) const {
  if (lines_.count == 0) return;
  diagnostics.damage(formatted("skipped {} that could not be read; the first is {}", format_count(lines_.count, "line"),
                               lines_.first));
}

Frame imported_frame(std::string_view name, std::string_view module) {
  Frame frame{.name = name, .module = module.empty() ? module_in(name) : module};
  if (frame.module.empty()) {
    frame.marker = marker_in(name);
    if (frame.marker != Marker::none) frame.kind = FrameKind::marker;
    return frame;
  }
  std::string_view function = name;
  frame.name_has_module = remove_prefix(function, frame.module) && remove_prefix(function, "!");
  frame.has_name = !frame.name_has_module || function != "?";
  return frame;
}

Metric with_usual_role(Metric metric) {
  for (const Metric& usual : {cpu_time(), wall_time(), latency_time(), sample_count()}) {
    if (usual.name == metric.name && usual.unit == metric.unit) metric.role = usual.role;
  }
  return metric;
}

void warn_of_vanished_weights(std::uint64_t count, Diagnostics& diagnostics) {
  if (count == 0) return;
  diagnostics.warn(formatted("rounded {} to zero: the least is a nanosecond, a byte, or a millionth of a count",
                             format_count(count, "tiny weight")));
}

int decimals_needed(std::int64_t millionths) {
  int decimals = most_decimals;
  for (; decimals > 0 && millionths % 10 == 0; millionths /= 10) --decimals;
  return decimals;
}

}  // namespace t2s
