#include <algorithm>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s {
namespace {

class Utf16Source : public Source {
 public:
  Utf16Source(std::unique_ptr<Input> input, bool big_endian) : input_(std::move(input)), big_endian_(big_endian) {}

  std::size_t read(std::span<char> buffer) override {
    if (position_ == text_.size()) decode_more();
    if (text_.empty()) return input_->read(buffer);
    const std::size_t count = text_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  void decode_more() {
    std::string units(input_->peek(4));
    if (big_endian_) {
      for (std::size_t at = 0; at + 1 < units.size(); at += 2) std::swap(units[at], units[at + 1]);
    }
    if (units.size() >= 4) {
      // Half a unit, or the first unit of a pair, waits for the next buffer.
      units.resize(units.size() & ~std::size_t{1});
      if ((units.back() & 0xFC) == 0xD8) units.resize(units.size() - 2);
    }
    input_->consume(units.size());
    text_.clear();
    position_ = 0;
    append_utf16_as_utf8(units, text_);
  }

  std::unique_ptr<Input> input_;
  bool big_endian_;
  std::string text_;
  std::size_t position_ = 0;
};

class CarriageReturnSource : public Source {
 public:
  explicit CarriageReturnSource(std::unique_ptr<Input> input) : input_(std::move(input)) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = input_->read(buffer);
    std::replace(buffer.data(), buffer.data() + count, '\r', '\n');
    return count;
  }

 private:
  std::unique_ptr<Input> input_;
};

// UTF-16 with no mark: printable ASCII in every other byte, and zeros between.
bool is_bare_utf16(std::string_view head, std::size_t zero_place) {
  constexpr std::size_t bytes_checked = 32;
  head = head.substr(0, bytes_checked);
  for (std::size_t at = 0; at < head.size(); ++at) {
    const bool fits = at % 2 == zero_place ? head[at] == 0 : is_blank(head[at]) || (head[at] & 0xE0) != 0;
    if (!fits) return false;
  }
  return head.size() >= 4;
}

}  // namespace

std::unique_ptr<Input> decode_text(std::unique_ptr<Input> input) {
  constexpr std::size_t head_size = 4096;
  std::string_view head = input->peek(head_size);
  // UTF-32 starts like UTF-16, and is left as it is for the message that refuses it.
  if (head.starts_with(std::string_view("\xFF\xFE\0\0", 4))) return input;
  const bool big_endian = head.starts_with("\xFE\xFF") || is_bare_utf16(head, 0);
  if (big_endian || head.starts_with("\xFF\xFE") || is_bare_utf16(head, 1)) {
    input = std::make_unique<Input>(std::make_unique<Utf16Source>(std::move(input), big_endian));
  }
  if (input->peek(3).starts_with("\xEF\xBB\xBF")) input->consume(3);
  head = input->peek(head_size).substr(0, head_size + 1);
  if (contains(trim_back(head), "\r") && !contains(head, "\n") && head.find('\0') == npos) {
    return std::make_unique<Input>(std::make_unique<CarriageReturnSource>(std::move(input)));
  }
  return input;
}

}  // namespace t2s
