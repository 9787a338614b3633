// The one path by which readers see bytes: a reusable buffer over any Source, with room to look ahead.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/io/source.hpp"

namespace t2s {

// As a Source it passes damage on. To a reader that calls peek() or take(), a damaged stream simply ends, and damage()
// says why.
class Input : public Source {
 public:
  explicit Input(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  // At least `count` bytes, unless the input ends first. The view lasts until the next peek.
  std::string_view peek(std::size_t count) {
    if (end_ - begin_ < count) refill(count);
    return {buffer_.data() + begin_, end_ - begin_};
  }
  void consume(std::size_t count) {
    begin_ += count;
    offset_ += count;
  }
  // Peeks and consumes `count` bytes, or all that are left.
  std::string_view take(std::size_t count);
  // Fills the caller's buffer with no copy through ours; short only at the end.
  std::size_t take_into(std::span<char> buffer);
  // Reads to the end, since only there does a compressed stream show that it is whole. Returns the bytes skipped.
  std::uint64_t skip_rest();

  std::size_t read(std::span<char> buffer) override;

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] const std::optional<std::string>& damage() const { return damage_; }

 private:
  void refill(std::size_t count);
  std::size_t pull(std::span<char> buffer);

  std::unique_ptr<Source> source_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
  std::optional<std::string> damage_;
};

// Lines without their ending or trailing blanks.
class LineReader {
 public:
  explicit LineReader(Input& input) : input_(input) {}

  // The view lasts until the next call. The unfinished last line of a damaged stream is left out.
  std::optional<std::string_view> next();
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }

 private:
  Input& input_;
  std::uint64_t line_number_ = 0;
};

[[noreturn]] void fail_long_line(std::uint64_t line_number);

}  // namespace t2s
