// Folded stacks have no signature, so the first lines of a text are counted to tell how likely it is to be that.
#pragma once

#include <cstddef>
#include <string_view>

namespace t2s {

// Comments and empty lines are not counted.
struct FoldedSurvey {
  std::size_t lines = 0;
  std::size_t stacks = 0;  // lines that end in a count
  // Of the stacks:
  std::size_t with_callers = 0;
  std::size_t with_two_counts = 0;
  std::size_t like_prose = 0;
  std::size_t indented = 0;
  bool has_line_end = false;

  // Every line is as we write them. No other format has that shape, whatever the names hold.
  [[nodiscard]] bool is_flawless() const { return has_line_end && stacks > 0 && stacks == lines && indented == 0; }
  [[nodiscard]] bool is_mostly_stacks_with_callers() const { return 2 * with_callers > lines; }
  [[nodiscard]] bool is_difference() const { return stacks > 0 && with_two_counts == stacks; }
  [[nodiscard]] bool is_likely() const;
};

FoldedSurvey survey_folded(std::string_view head);

}  // namespace t2s
