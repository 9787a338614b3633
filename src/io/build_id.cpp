#include "trace2speedscope/io/build_id.hpp"

#include <algorithm>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

// A note is u32 owner's size, content size, type | owner | content, with both padded to four bytes.
std::string_view build_id_in_notes(std::string_view notes) {
  constexpr std::uint32_t build_id_type = 3;
  constexpr std::size_t note_header_size = 12;
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (ByteCursor rest(notes); rest.left() >= note_header_size;) {
    const std::uint32_t owner_size = rest.u32();
    const std::uint32_t content_size = rest.u32();
    const std::uint32_t type = rest.u32();
    if (padded(owner_size) + content_size > rest.left()) break;
    std::string_view owner = rest.bytes(padded(owner_size)).substr(0, owner_size);
    if (type == build_id_type && take_until(owner, '\0') == "GNU") return rest.bytes(content_size);
    rest.skip(std::min<std::uint64_t>(padded(content_size), rest.left()));
  }
  return {};
}

std::string build_id_digits(std::string_view bytes) {
  if (bytes.find_first_not_of('\0') == npos) return {};
  std::string digits;
  for (const char byte : bytes) digits += formatted("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

}  // namespace t2s
