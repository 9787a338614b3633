#include "trace2speedscope/readers/folded_survey.hpp"

#include <algorithm>

#include "folded_line.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// One deep stack can be longer than all that is surveyed.
bool is_start_of_deep_stack(std::string_view line) {
  constexpr std::size_t least_bytes = 50'000;
  return line.size() > least_bytes && std::count(line.begin(), line.end(), ';') > 1;
}

// Prose can end in a number too, but has several words, no callers, and seldom a signature's parentheses.
bool is_like_prose(std::string_view stack) {
  return !contains(stack, ";") && contains(stack, " ") && (contains(stack, ": ") || !contains(stack, "("));
}

// bpftrace prints each entry of a map as "@name[key]: 12".
bool is_map_entry(std::string_view stack) { return stack.starts_with('@') && stack.ends_with("]:"); }

bool ends_in_count(std::string_view stack) {
  const std::size_t blank = stack.find_last_of(" \t");
  if (blank == npos || trim_back(stack.substr(0, blank)).ends_with(';')) return false;
  return stack.find_first_not_of("0123456789.", blank + 1) == npos;
}

}  // namespace

bool FoldedSurvey::is_likely() const {
  const std::size_t sure = stacks - like_prose;
  const std::size_t others = lines - sure;
  return is_flawless() || (with_callers > 0 ? 2 * sure >= others : sure > others);
}

FoldedSurvey survey_folded(std::string_view head) {
  FoldedSurvey survey;
  if (head.find('\0') != npos) return survey;
  survey.has_line_end = contains(head, "\n");
  while (!head.empty()) {
    const bool is_whole = contains(head, "\n");
    const std::string_view text = folded::without_byte_order_mark(trim_back(take_until(head, '\n')));
    if (folded::is_comment(text)) continue;
    const std::optional<folded::Line> line = folded::parse_line(text);
    // The head may end anywhere in a line, which then says nothing for or against.
    const bool may_be_cut = !is_whole && survey.stacks > 0;
    if (may_be_cut && (!line || survey.is_difference())) break;
    ++survey.lines;
    if (!line && (is_whole || !is_start_of_deep_stack(text))) continue;
    const std::string_view stack = line ? line->stack : text;
    if (is_map_entry(stack)) continue;
    ++survey.stacks;
    if (contains(stack, ";")) ++survey.with_callers;
    if (ends_in_count(stack)) ++survey.with_two_counts;
    if (is_like_prose(stack)) ++survey.like_prose;
    if (!stack.empty() && is_blank(text.front())) ++survey.indented;
  }
  return survey;
}

}  // namespace t2s
