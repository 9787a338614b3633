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
// One gzip member with no name or time, since speedscope reads only one and equal input must give equal bytes.
std::unique_ptr<Sink> gzip_sink(std::unique_ptr<Sink> sink);
std::unique_ptr<Sink> zip_sink(std::unique_ptr<Sink> sink, std::string member_name);
// Hands the bytes to a thread of its own, so that deflating runs beside writing.
std::unique_ptr<Sink> background_sink(std::unique_ptr<Sink> sink);

// Text that is written very often. Copying all its room takes a few instructions, where memcpy would take a call.
struct Fragment {
  Fragment() = default;
  explicit Fragment(std::string_view text) : size(static_cast<std::uint8_t>(text.copy(room.data(), room.size()))) {}

  std::array<char, 47> room{};
  std::uint8_t size = 0;
};

// Gathers small pieces into large writes.
class Output {
 public:
  explicit Output(std::unique_ptr<Sink> sink) : sink_(std::move(sink)) {}

  Output& operator<<(std::string_view text) {
    if (text.size() > capacity - used_) return append_across(text);
    std::char_traits<char>::copy(buffer_.data() + used_, text.data(), text.size());
    used_ += text.size();
    return *this;
  }
  Output& operator<<(char c) { return *this << std::string_view(&c, 1); }

  Output& operator<<(const Fragment& fragment) {
    if (sizeof fragment > capacity - used_) flush();
    std::memcpy(buffer_.data() + used_, &fragment, sizeof fragment);
    used_ += fragment.size;
    return *this;
  }

  template <std::integral Integer>
  Output& operator<<(Integer number) {
    constexpr std::size_t most_digits = 20;
    if (most_digits > capacity - used_) flush();
    char* const start = buffer_.data() + used_;
    used_ += static_cast<std::size_t>(std::to_chars(start, start + most_digits, number).ptr - start);
    return *this;
  }

  void finish();
  // The bytes written so far.
  [[nodiscard]] std::uint64_t size() const { return flushed_ + used_; }

 private:
  static constexpr std::size_t capacity = std::size_t{64} * 1024;
  Output& append_across(std::string_view text);
  void flush();

  std::unique_ptr<Sink> sink_;
  std::vector<char> buffer_ = std::vector<char>(capacity);
  std::size_t used_ = 0;
  std::uint64_t flushed_ = 0;
};

}  // namespace t2s
