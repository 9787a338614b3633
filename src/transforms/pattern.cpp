#include "trace2speedscope/transforms/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

re2::StringPiece for_re2(std::string_view text) { return {text.data(), text.size()}; }

std::string regex_from_perfview(std::string_view text) {
  if (remove_prefix(text, "@")) return std::string(text);
  std::string regex;
  for (const char c : text) {
    switch (c) {
      case '*': regex += ".*"; break;
      case '%': regex += R"([\w.?\x{80}-\x{10FFFF}]*)"; break;
      case '{': regex += '('; break;
      case '}': regex += ')'; break;
      case '^':
      case '|': regex += c; break;
      default: regex += RE2::QuoteMeta(std::string(1, c));
    }
  }
  return regex;
}

std::vector<std::string_view> list_items(std::string_view argument, PatternSyntax syntax) {
  if (syntax == PatternSyntax::regex) return {argument};
  argument = trim(argument);
  // Brackets with nothing after them are no comment: our markers are written so.
  const std::size_t comment_end = argument.starts_with('[') ? argument.find(']') : npos;
  if (comment_end != npos && (comment_end + 1 < argument.size() || contains(argument, "grouping"))) {
    argument.remove_prefix(comment_end + 1);
  }
  std::vector<std::string_view> items;
  for (const std::string_view item : split(argument, ';')) {
    if (!trim(item).empty()) items.push_back(trim(item));
  }
  return items;
}

GroupRule parse_group_rule(std::string_view text, PatternSyntax syntax) {
  // The last arrow divides, since a pattern may hold C++'s operator->. A missing one counts as offset 0.
  const std::size_t after_first = std::max(text.rfind("->") + 1, text.rfind("=>") + 1);
  if (after_first == 0) {
    if (syntax == PatternSyntax::perfview) return {Pattern(std::string(text), syntax), "$&", false};
    throw Error::usage(formatted("'{}' has no arrow; write PATTERN->NAME or PATTERN=>NAME", text));
  }
  const std::size_t arrow = after_first - 1;
  GroupRule rule{Pattern(std::string(text.substr(0, arrow)), syntax), std::string(trim(text.substr(arrow + 2))),
                 text[arrow] == '='};
  for (int capture = rule.pattern.captures() + 1; capture <= 9; ++capture) {
    if (contains(rule.name, formatted("${}", capture))) {
      throw Error::usage(formatted("'{}' uses ${}, but its pattern has no such capture", text, capture));
    }
  }
  return rule;
}

}  // namespace

std::string plain_text_advice(std::string_view text) {
  return formatted("; it is a regular expression, so for that very text write '\\Q{}'", text);
}

Pattern::Pattern(std::string text, PatternSyntax syntax) : text_(std::move(text)), syntax_(syntax) {
  if (text_.empty()) throw Error::usage("the pattern is empty");
  RE2::Options options;
  options.set_case_sensitive(false);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  regex_ = std::make_shared<RE2>(syntax == PatternSyntax::perfview ? regex_from_perfview(text_) : text_, options);
  if (regex_->ok()) return;
  const std::size_t offset = text_.find(regex_->error_arg());
  const bool has_offset = offset != npos && regex_->error_arg() != text_;
  const bool braces = syntax == PatternSyntax::perfview && !text_.starts_with('@');
  throw Error::usage(formatted(
      "'{}' is not a valid pattern{}: {}{}", text_, has_offset ? formatted(" at character {}", offset + 1) : "",
      braces ? "its { and } do not pair up" : regex_->error(),
      syntax == PatternSyntax::regex && !contains(text_, "\\") ? plain_text_advice(text_) : ""));
}

int Pattern::captures() const { return regex_->NumberOfCapturingGroups(); }

bool Pattern::matches(std::string_view name) const { return RE2::PartialMatch(for_re2(name), *regex_); }

std::optional<std::string> Pattern::expand(std::string_view name, std::string_view replacement) const {
  std::array<re2::StringPiece, 10> groups;
  const int wanted = contains(replacement, "$") ? std::min(captures(), 9) + 1 : 0;
  if (!regex_->Match(for_re2(name), 0, name.size(), RE2::UNANCHORED, groups.data(), wanted)) return std::nullopt;
  std::string expanded;
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const char next = at + 1 < replacement.size() ? replacement[at + 1] : ' ';
    if (replacement[at] == '$' && (is_digit(next) || next == '&')) {
      const re2::StringPiece group = groups[next == '&' ? 0 : static_cast<std::size_t>(next - '0')];
      expanded.append(group.begin(), group.end());
      ++at;
    } else {
      expanded += replacement[at];
    }
  }
  return expanded;
}

std::vector<Pattern> parse_patterns(std::string_view argument, PatternSyntax syntax) {
  std::vector<Pattern> patterns;
  for (const std::string_view item : list_items(argument, syntax)) patterns.emplace_back(std::string(item), syntax);
  return patterns;
}

bool GroupRule::folds_threads() const { return name == "AllThreads" && contains(pattern.text(), "Thread"); }

std::vector<GroupRule> parse_group_rules(std::string_view argument, PatternSyntax syntax) {
  std::vector<GroupRule> rules;
  for (const std::string_view item : list_items(argument, syntax)) rules.push_back(parse_group_rule(item, syntax));
  return rules;
}

}  // namespace t2s
