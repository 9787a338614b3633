// A regular expression that is part of the program, in RE2's syntax. It works on bytes, so text need not be UTF-8.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace re2 {
class RE2;
}

namespace t2s {

class FixedRegex {
 public:
  // Throws std::logic_error if the expression is faulty.
  explicit FixedRegex(std::string_view expression);

  // The first part of the text that matches.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text) const;
  [[nodiscard]] bool occurs_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace t2s
