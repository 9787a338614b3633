#include "event_matches.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace t2s {
namespace {

template <class Word>
Word word_at(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Compares eight bytes at a time, so it may read that far past the longest match.
std::size_t common_length(const char* earlier, const char* later) {
  for (std::size_t length = 0; length < DeflateToken::longest_match; length += sizeof(std::uint64_t)) {
    const std::uint64_t difference = word_at<std::uint64_t>(earlier + length) ^ word_at<std::uint64_t>(later + length);
    if (difference != 0)
      return std::min(length + static_cast<std::size_t>(std::countr_zero(difference)) / 8, DeflateToken::longest_match);
  }
  return DeflateToken::longest_match;
}

}  // namespace

void find_event_matches(std::string_view text, std::vector<DeflateToken>& tokens) {
  constexpr unsigned hash_bits = 12;
  constexpr std::size_t look_ahead = DeflateToken::longest_match + sizeof(std::uint64_t);
  std::array<std::uint32_t, std::size_t{1} << hash_bits> last_starts{};
  tokens.clear();
  for (std::size_t position = 0; position < text.size();) {
    const char* const here = text.data() + position;
    if ((*here < '0' || *here > '9') && position + look_ahead <= text.size()) {
      std::uint32_t& last_start = last_starts[word_at<std::uint32_t>(here) * 0x9E3779B1U >> (32 - hash_bits)];
      const std::size_t distance = position - last_start;
      last_start = static_cast<std::uint32_t>(position);
      const std::size_t length =
          distance > 0 && distance <= DeflateToken::farthest_match ? common_length(here - distance, here) : 0;
      if (length >= sizeof(std::uint32_t)) {
        tokens.push_back({static_cast<std::uint16_t>(length), static_cast<std::uint16_t>(distance)});
        position += length;
        continue;
      }
    }
    tokens.push_back({static_cast<unsigned char>(*here), 0});
    ++position;
  }
}

}  // namespace t2s
