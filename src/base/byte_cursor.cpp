#include "trace2speedscope/base/byte_cursor.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {

std::string_view ByteCursor::c_string() {
  const std::size_t length = rest().find('\0');
  if (length == std::string_view::npos) fail("a name has no end");
  return bytes(length + 1).substr(0, length);
}

std::string_view ByteCursor::utf16_units() {
  const std::string_view text = rest();
  for (std::size_t length = 0; length + 1 < text.size(); length += 2) {
    if (text[length] == 0 && text[length + 1] == 0) return bytes(length + 2).substr(0, length);
  }
  fail("a name has no end");
}

std::string ByteCursor::utf16_string() {
  std::string text;
  append_utf16_as_utf8(utf16_units(), text);
  return text;
}

void ByteCursor::fail_at(std::uint64_t offset, std::string_view cause) { throw Error::at_offset(offset, cause); }

void ByteCursor::fail_short(std::uint64_t offset, std::uint64_t wanted, std::size_t left) {
  fail_at(offset, formatted("expected {} more bytes, but the record has only {}", wanted, left));
}

ByteWriter& ByteWriter::number(std::uint64_t value, std::size_t size) {
  for (std::size_t byte = 0; byte < size; ++byte) bytes_ += static_cast<char>(value >> (8 * byte));
  return *this;
}

ByteWriter& ByteWriter::varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  return u8(value);
}

ByteWriter& ByteWriter::bytes(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

}  // namespace t2s
