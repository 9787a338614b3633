#include "line_ends.hpp"

#include <algorithm>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace t2s::perf {
namespace {

constexpr std::size_t bytes_in_a_mask = 64;

// A bit for each of the first 64 bytes.
std::uint64_t line_ends_in(std::string_view bytes) {
  std::uint64_t mask = 0;
#ifdef __SSE2__
  // Every x86-64 processor has these instructions.
  if (bytes.size() >= bytes_in_a_mask) {
    for (std::size_t offset = 0; offset < bytes_in_a_mask; offset += sizeof(__m128i)) {
      const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes.data() + offset));
      mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8('\n')))) << offset;
    }
    return mask;
  }
#endif
  bytes = bytes.substr(0, bytes_in_a_mask);
  for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n', end + 1))
    mask |= std::uint64_t{1} << end;
  return mask;
}

}  // namespace

std::span<const std::uint32_t> find_line_ends(std::string_view text, std::vector<std::uint32_t>& room) {
  constexpr std::size_t bytes_in_a_part = 64 * bytes_in_a_mask;
  std::size_t count = 0;
  for (std::size_t part = 0; part < text.size(); part += bytes_in_a_part) {
    if (room.size() < count + bytes_in_a_part + 2) room.resize(2 * (count + bytes_in_a_part));
    std::uint32_t* const ends = room.data();
    const std::size_t part_end = std::min(text.size(), part + bytes_in_a_part);
    for (std::size_t start = part; start < part_end; start += bytes_in_a_mask) {
      std::uint64_t mask = line_ends_in(text.substr(start));
      const auto take_lowest = [&] {
        constexpr std::uint64_t last_bit = std::uint64_t{1} << (bytes_in_a_mask - 1);
        ends[count] = static_cast<std::uint32_t>(start + static_cast<std::size_t>(std::countr_zero(mask | last_bit)));
        count += mask != 0 ? 1U : 0U;
        mask &= mask - 1;
      };
      // A branch on how many line ends these bytes hold would be mispredicted, so two are written in any case.
      do {
        take_lowest();
        take_lowest();
      } while (mask != 0);
    }
  }
  return std::span(room).first(count);
}

}  // namespace t2s::perf
