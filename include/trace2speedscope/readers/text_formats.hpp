// What the readers of text share.
#pragma once

#include <cstdint>
#include <string_view>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/frame_table.hpp"

namespace t2s {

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

// Where a JSON object begins, or npos. A pasted file may have a prompt or a title above it.
std::size_t find_json_start(std::string_view head);
bool has_json_key(std::string_view text, std::string_view key);

// Counts with fractions are held in units of 10^-decimals, with no more decimals than this.
constexpr int most_decimals = 6;
// The fewest decimals that hold this many millionths exactly.
int decimals_needed(std::int64_t millionths);
void warn_of_vanished_weights(std::uint64_t count, Diagnostics& diagnostics);

}  // namespace t2s
