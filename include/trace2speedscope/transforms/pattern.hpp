// Patterns over names: unanchored, blind to case, and matched in linear time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace t2s {

enum class PatternSyntax : std::uint8_t { regex, perfview };

// A bad pattern throws a usage error that points at the fault.
class Pattern {
 public:
  explicit Pattern(std::string text, PatternSyntax syntax = PatternSyntax::regex);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] PatternSyntax syntax() const { return syntax_; }
  [[nodiscard]] int captures() const;
  [[nodiscard]] bool matches(std::string_view name) const;
  // `replacement` with $1 to $9 and $& filled in from the match, if there is one.
  [[nodiscard]] std::optional<std::string> expand(std::string_view name, std::string_view replacement) const;

 private:
  std::string text_;
  PatternSyntax syntax_;
  std::shared_ptr<const re2::RE2> regex_;
};

// To follow a message about a regular expression that was meant as plain text.
std::string plain_text_advice(std::string_view text);

// One argument is one pattern, or in PerfView's syntax a list of them.
std::vector<Pattern> parse_patterns(std::string_view argument, PatternSyntax syntax);

struct GroupRule {
  Pattern pattern;
  std::string name;  // empty leaves a matching frame alone, and ends the search
  bool entry = false;

  // PerfView's "Thread -> AllThreads", which means --all-threads.
  [[nodiscard]] bool folds_threads() const;
};

std::vector<GroupRule> parse_group_rules(std::string_view argument, PatternSyntax syntax);

}  // namespace t2s
