#include "text_decoding.hpp"

#include <string>
#include <utility>

#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

class Utf16Source : public Source {
 public:
  Utf16Source(std::unique_ptr<Input> input, ByteOrder order) : input_(std::move(input)), order_(order) {}

  std::size_t read(std::span<char> buffer) override {
    if (position_ == text_.size()) decode_more();
    // At the end, reading the input throws if the stream below it broke off.
    if (text_.empty()) return input_->read(buffer);
    const std::size_t count = text_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  void decode_more() {
    constexpr std::size_t unit_size = 2;
    constexpr std::size_t pair_size = 4;
    std::string units(input_->peek(pair_size));
    if (order_ == ByteOrder::big_endian) {
      for (std::size_t at = 0; at + 1 < units.size(); at += unit_size) std::swap(units[at], units[at + 1]);
    }
    if (units.size() >= pair_size) {
      // A buffer may end inside a character, whose start then waits for the next buffer.
      units.resize(units.size() - units.size() % unit_size);
      const bool ends_in_high_surrogate = (units.back() & 0xFC) == 0xD8;
      if (ends_in_high_surrogate) units.resize(units.size() - unit_size);
    }
    input_->consume(units.size());
    text_.clear();
    position_ = 0;
    append_utf16_as_utf8(units, text_);
  }

  std::unique_ptr<Input> input_;
  ByteOrder order_;
  std::string text_;
  std::size_t position_ = 0;
};

}  // namespace

std::optional<ByteOrder> utf16_byte_order(std::string_view head) {
  constexpr std::string_view utf32_mark("\xFF\xFE\0\0", 4);
  if (head.starts_with("\xFF\xFE") && !head.starts_with(utf32_mark)) return ByteOrder::little_endian;
  if (head.starts_with("\xFE\xFF")) return ByteOrder::big_endian;
  return std::nullopt;
}

std::unique_ptr<Source> utf16_source(std::unique_ptr<Input> input, ByteOrder order) {
  return std::make_unique<Utf16Source>(std::move(input), order);
}

}  // namespace t2s
