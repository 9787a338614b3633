#include "encoding.hpp"

#include "trace2speedscope/base/unicode.hpp"

namespace t2s::jfr {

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
    text->append(valid_utf8(characters));
  } else {
    for (const char c : characters) append_utf8(static_cast<unsigned char>(c), *text);
  }
  return std::nullopt;
}

}  // namespace t2s::jfr
