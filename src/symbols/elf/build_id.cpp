#include "build_id.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s::elf {
namespace {

constexpr std::size_t recorded_digits = 40;

}  // namespace

std::string checked_build_id(std::string_view recorded) {
  constexpr std::size_t fewest_digits = 4;
  constexpr std::size_t most_digits = 128;
  const bool is_id = recorded.size() >= fewest_digits && recorded.size() <= most_digits &&
                     std::all_of(recorded.begin(), recorded.end(), is_hex_digit) &&
                     recorded.find_first_not_of('0') != npos;
  return is_id ? to_lower(recorded) : "";
}

std::string padded_build_id(std::string_view id) {
  std::string padded(id);
  padded.resize(recorded_digits, '0');
  return padded;
}

bool is_same_build(std::string_view left, std::string_view right) {
  if (left.empty() || right.empty()) return false;
  if (left.size() != recorded_digits && right.size() != recorded_digits) return left == right;
  return padded_build_id(left) == padded_build_id(right);
}

std::vector<std::string> build_id_spellings(const std::string& id) {
  // Linkers write ids of 8, 16 or 20 bytes.
  for (const std::size_t digits : {16U, 32U}) {
    if (id.size() == recorded_digits && id.find_first_not_of('0', digits) == npos) return {id.substr(0, digits), id};
  }
  return {id};
}

}  // namespace t2s::elf
