// Where bytes go.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;
  // Writes what was held back. Without this call the output is incomplete.
  virtual void finish() = 0;
};

std::unique_ptr<Sink> function_sink(std::function<void(std::string_view)> write);

// Text that is written very often. Copying all its room takes a few instructions, where memcpy would take a call.
struct Fragment {
  Fragment() = default;
  explicit Fragment(std::string_view text) : size(static_cast<std::uint8_t>(text.copy(room.data(), room.size()))) {}

  // Writes `Bytes` bytes, which must cover the text, and returns the end of the text.
  template <std::size_t Bytes = 48>
  char* copy_to(char* out) const {
    static_assert(Bytes <= sizeof *this);
    const std::size_t length = size;
    std::memcpy(out, this, Bytes);
    return out + length;
  }

  std::array<char, 47> room{};
  std::uint8_t size = 0;
};

// Gathers small writes into large ones.
class Output {
 public:
  explicit Output(std::unique_ptr<Sink> sink, std::size_t capacity = std::size_t{64} * 1024)
      : sink_(std::move(sink)), buffer_(capacity) {}

  Output& operator<<(std::string_view text) {
    if (text.size() > buffer_.size() - used_) return append_across(text);
    std::char_traits<char>::copy(buffer_.data() + used_, text.data(), text.size());
    used_ += text.size();
    return *this;
  }
  Output& operator<<(char c) { return *this << std::string_view(&c, 1); }

  Output& operator<<(const Fragment& fragment) { return end_at(fragment.copy_to(room_for(sizeof fragment))); }

  template <std::integral Integer>
  Output& operator<<(Integer number) {
    constexpr std::size_t most_digits = 20;
    char* const start = room_for(most_digits);
    return end_at(std::to_chars(start, start + most_digits, number).ptr);
  }

  // For a hot loop: write up to `size` bytes there, and then say where they end.
  char* room_for(std::size_t size) {
    if (size > buffer_.size() - used_) make_room(size);
    return buffer_.data() + used_;
  }
  Output& end_at(const char* end) {
    used_ = static_cast<std::size_t>(end - buffer_.data());
    return *this;
  }

  // Hands what is gathered to the sink.
  void flush();
  void finish();
  // The bytes written so far.
  [[nodiscard]] std::uint64_t size() const { return flushed_ + used_; }

 private:
  Output& append_across(std::string_view text);
  void make_room(std::size_t size);

  std::unique_ptr<Sink> sink_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  std::uint64_t flushed_ = 0;
};

}  // namespace t2s
