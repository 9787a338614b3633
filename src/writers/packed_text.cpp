#include "packed_text.hpp"

#include <algorithm>
#include <cstdint>

#include "trace2speedscope/io/deflate.hpp"

namespace t2s {

std::string packed_text(std::string_view bytes) {
  std::string packed;
  const std::unique_ptr<Sink> gzip = gzip_sink(function_sink([&](std::string_view part) { packed += part; }));
  gzip->write(bytes);
  gzip->finish();

  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < packed.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, packed.size() - at);
    std::uint32_t group = 0;
    for (std::size_t byte = 0; byte < 3; ++byte)
      group = group << 8 | (byte < count ? static_cast<std::uint8_t>(packed[at + byte]) : 0U);
    for (std::size_t digit = 0; digit < 4; ++digit)
      text += digit <= count ? digits[group >> (18 - 6 * digit) & 63] : '=';
  }
  return text;
}

}  // namespace t2s
