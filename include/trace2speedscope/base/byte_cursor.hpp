// The only way binary input is read: little-endian, unaligned, and checked against the bytes that are left.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace t2s {

static_assert(std::endian::native == std::endian::little, "the readers assume a little-endian machine");

class ByteCursor {
 public:
  // `origin` is where the bytes stand in their file, for error messages.
  explicit ByteCursor(std::string_view bytes, std::uint64_t origin = 0) : bytes_(bytes), origin_(origin) {}

  [[nodiscard]] std::size_t left() const { return bytes_.size() - position_; }
  [[nodiscard]] bool at_end() const { return left() == 0; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::uint64_t file_offset() const { return origin_ + position_; }
  [[nodiscard]] std::string_view rest() const { return {bytes_.data() + position_, left()}; }

  std::string_view bytes(std::uint64_t count) {
    if (count > left()) fail_short(file_offset(), count, left());
    const std::string_view taken(bytes_.data() + position_, count);
    position_ += count;
    return taken;
  }
  ByteCursor& skip(std::uint64_t count) {
    bytes(count);
    return *this;
  }
  ByteCursor take(std::uint64_t count) {
    const std::uint64_t origin = file_offset();
    return ByteCursor(bytes(count), origin);
  }
  // A cursor over what is left. A plain copy reads the position back from memory as part of a wider value, which stalls
  // the processor if it has just changed.
  [[nodiscard]] ByteCursor remainder() const { return ByteCursor(rest(), file_offset()); }
  // A cursor `offset` bytes further on; this one stays.
  [[nodiscard]] ByteCursor at(std::uint64_t offset) const { return ByteCursor(*this).skip(offset); }

  std::uint8_t u8() { return load<std::uint8_t>(); }
  std::uint16_t u16() { return load<std::uint16_t>(); }
  std::uint32_t u32() { return load<std::uint32_t>(); }
  std::uint64_t u64() { return load<std::uint64_t>(); }
  double f64() { return load<double>(); }
  std::uint64_t pointer(std::size_t size) { return size == 8 ? u64() : u32(); }

  // Seven bits a byte, low bits first.
  std::uint64_t varint() {
    std::uint64_t value = u8();
    if (value < 0x80) return value;
    value &= 0x7F;
    for (unsigned shift = 7; shift < 64; shift += 7) {
      const std::uint8_t byte = u8();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    fail("a variable-length number runs past ten bytes");
  }

  // Text that ends in a zero, which is consumed and left out.
  std::string_view c_string();
  std::string_view utf16_units();
  std::string utf16_string();

  [[noreturn]] void fail(std::string_view cause) const { fail_at(file_offset(), cause); }

 private:
  template <class Number>
  Number load() {
    Number value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }
  // Static, so that a cursor's address is never taken and it can stay in registers.
  [[noreturn]] static void fail_at(std::uint64_t offset, std::string_view cause);
  [[noreturn]] static void fail_short(std::uint64_t offset, std::uint64_t wanted, std::size_t left);

  std::string_view bytes_;
  std::uint64_t origin_;
  std::size_t position_ = 0;
};

// The reverse of ByteCursor, for the few binary formats that we write.
class ByteWriter {
 public:
  ByteWriter& u8(std::uint64_t value) { return number(value, 1); }
  ByteWriter& u16(std::uint64_t value) { return number(value, 2); }
  ByteWriter& u32(std::uint64_t value) { return number(value, 4); }
  ByteWriter& u64(std::uint64_t value) { return number(value, 8); }
  ByteWriter& number(std::uint64_t value, std::size_t size);
  ByteWriter& varint(std::uint64_t value);
  ByteWriter& bytes(std::string_view bytes);

  [[nodiscard]] const std::string& str() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace t2s
