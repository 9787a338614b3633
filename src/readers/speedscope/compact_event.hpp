// An event as this program and most others write it, with no blanks and with whole numbers:
//
//     ,{"type":"O","frame":12,"at":3400}
//
// A large file is almost all such events, and the JSON parser alone takes longer over them than all of `top` may.
// Anything else, a damaged event too, is left to the parser.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "trace2speedscope/base/text.hpp"

namespace t2s::speedscope {

struct CompactEvent {
  char type = '?';
  std::int64_t frame = 0;
  std::int64_t at = 0;
};

class CompactEvents {
 public:
  explicit CompactEvents(std::string_view text) : rest_(text) {}

  // The next event, with the comma before it.
  std::optional<CompactEvent> next() {
    if (rest_.size() < longest_event) return std::nullopt;
    const char* at = rest_.data();
    if (!take(at, R"(,{"type":")")) return std::nullopt;
    CompactEvent event{.type = *at++};
    if ((event.type != 'O' && event.type != 'C') || !take(at, R"(","frame":)") || !take_number(at, event.frame) ||
        !take(at, R"(,"at":)") || !take_number(at, event.at) || *at++ != '}')
      return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(at - rest_.data()));
    return event;
  }
  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

 private:
  static constexpr std::ptrdiff_t most_digits = 18;
  // With this much text, nothing below can read past its end.
  static constexpr std::size_t longest_event = 32 + 2 * most_digits;

  static bool take(const char*& at, std::string_view expected) {
    const std::string_view found(at, expected.size());
    at += expected.size();
    return found == expected;
  }

  static bool take_number(const char*& at, std::int64_t& number) {
    const char* const first = at;
    for (; is_digit(*at) && at - first < most_digits; ++at) number = number * 10 + (*at - '0');
    // JSON allows no zero before other digits.
    return at - first == 1 || (at != first && *first != '0');
  }

  std::string_view rest_;
};

}  // namespace t2s::speedscope
