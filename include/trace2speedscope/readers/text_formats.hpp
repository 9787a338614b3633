// What the readers of text share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

constexpr std::string_view no_break_space = "\xC2\xA0";

// The start of a text from the input, short and safe enough to quote in a message.
std::string excerpt_of(std::string_view text, std::size_t width = 60);

class UnreadableLines {
 public:
  void add(std::uint64_t line_number, std::string_view line, std::uint64_t count = 1);
  // Throws if the unreadable lines outnumber the readable ones, since the input is then in some other format. Blank
  // lines and comments count as neither. `format` is as --input-format takes it. Call this only for a guessed format.
  void refuse_if_most(std::uint64_t readable_lines, std::string_view format) const;
  void report(Diagnostics& diagnostics) const;

 private:
  Tally lines_;
};

// A frame of a format that keeps only names. The name stays as it is, and this is the one place that reads facts from
// it: "module!name" gives the module, "module!?" is an address with no name, and "[no stack]" and its like are markers.
Frame imported_frame(std::string_view name, std::string_view module);

// The metric with the role that our own metric of that name and unit has, for files that keep no role.
Metric with_usual_role(Metric metric);

// Counts with fractions are held in units of 10^-decimals, with no more decimals than this.
constexpr int most_decimals = 6;
// The fewest decimals that hold this many millionths exactly.
int decimals_needed(std::int64_t millionths);
void warn_of_vanished_weights(std::uint64_t count, Diagnostics& diagnostics);

}  // namespace t2s
