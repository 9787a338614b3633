#include "encoding.hpp"

#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::jfr {
namespace {

// The JVM writes Java's modified UTF-8, in which a character beyond U+FFFF is its two surrogates of three bytes each.
void append_java_utf8(std::string_view bytes, std::string& text) {
  static const FixedRegex surrogates(R"(\xED[\xA0-\xAF][\x80-\xBF]\xED[\xB0-\xBF][\x80-\xBF])");
  while (const auto pair = contains(bytes, "\xED") ? surrogates.find(bytes) : std::nullopt) {
    const auto start = static_cast<std::size_t>(pair->data() - bytes.data());
    text += valid_utf8(bytes.substr(0, start));
    ByteWriter units;
    for (ByteCursor encoded(*pair); !encoded.at_end();) {
      const unsigned high_bits = encoded.u8() & 0x0FU;
      const unsigned middle_bits = encoded.u8() & 0x3FU;
      const unsigned low_bits = encoded.u8() & 0x3FU;
      units.u16(high_bits << 12U | middle_bits << 6U | low_bits);
    }
    append_utf16_as_utf8(units.str(), text);
    bytes.remove_prefix(start + pair->size());
  }
  text += valid_utf8(bytes);
}

}  // namespace

std::optional<std::uint64_t> read_string(ByteCursor& bytes, std::string* text) {
  enum Encoding : std::uint8_t { null, empty, constant, utf8, utf16, latin1 };
  const std::uint8_t encoding = bytes.u8();
  if (encoding > latin1) bytes.fail("a string has an unknown encoding");
  if (encoding == null || encoding == empty) return std::nullopt;
  if (encoding == constant) return read_number(bytes);

  const std::uint64_t length = read_count(bytes);
  if (encoding == utf16) {
    ByteWriter units;
    for (std::uint64_t unit = 0; unit < length; ++unit) units.u16(read_number(bytes));
    if (text != nullptr) append_utf16_as_utf8(units.str(), *text);
    return std::nullopt;
  }
  const std::string_view characters = bytes.bytes(length);
  if (text == nullptr) return std::nullopt;
  if (encoding == utf8) {
    append_java_utf8(characters, *text);
  } else {
    for (const char c : characters) append_utf8(static_cast<unsigned char>(c), *text);
  }
  return std::nullopt;
}

}  // namespace t2s::jfr
