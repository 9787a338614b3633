// The verdict of `check`: whether the new side needs more than the old, beyond the noise between runs, and where.
// docs/check.md explains the method.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/views/comparison.hpp"

namespace t2s {

// From the best to the worst.
enum class CheckVerdict : std::uint8_t { pass, unsure, regression };

// The mean weight of a run on each side, and the bounds of its change.
struct Change {
  double before = 0;
  double after = 0;
  double low = 0;
  double high = 0;
};

struct CheckRow {
  enum class Standing : std::uint8_t {
    culprit,  // or the suspect, under the verdict `unsure`
    changed,  // beyond the noise, and neither a caller nor a callee of an earlier row
    other,
  };

  std::string name;
  std::string old_name;  // empty unless the function was renamed
  std::string module;
  // The line with most of its weight on the new side, or else its first.
  std::string file;
  std::uint32_t line = 0;
  Change change;
  CheckVerdict verdict = CheckVerdict::pass;
  Standing standing = Standing::other;
};

struct Check {
  CheckVerdict verdict = CheckVerdict::pass;
  Metric metric;
  double tolerance = 0;  // in percent of the old total
  std::uint32_t old_repetitions = 0;
  std::uint32_t new_repetitions = 0;
  Change total;
  // Under `unsure`: how many runs on each side would probably settle it. Zero if a hundred would not.
  std::uint32_t repetitions_needed = 0;
  // With one run on each side: the spread between runs that was assumed, in percent. Else zero.
  double assumed_spread = 0;
  // A regression in which no function stands out.
  bool grew_alike = false;
  // "old" or "new", if that side lacks the application's symbols, so that only the totals were compared.
  std::string side_without_names;
  // The verdict is not that of the total: a function grew, and others shrank to make room for it.
  bool took_from_others = false;
  std::vector<CheckRow> rows;  // in the order of their standing
};

// On each side, Process::repetition counts from zero.
Check make_check(const Comparison& sides, std::uint32_t old_repetitions, std::uint32_t new_repetitions,
                 double tolerance);

}  // namespace t2s
