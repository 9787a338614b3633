#include "trace2speedscope/io/input.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

constexpr std::size_t least_refill = 128 * limits::kibibyte;

}  // namespace

std::string_view Input::take(std::size_t count) {
  const std::string_view bytes = peek(count).substr(0, count);
  consume(bytes.size());
  return bytes;
}

std::size_t Input::take_into(std::span<char> buffer) {
  std::size_t filled = peek(0).copy(buffer.data(), buffer.size());
  begin_ += filled;
  while (filled < buffer.size() && !ended_) filled += pull(buffer.subspan(filled));
  offset_ += filled;
  return filled;
}

std::uint64_t Input::skip_rest() {
  const std::uint64_t start = offset_;
  while (const std::size_t count = peek(1).size()) consume(count);
  return offset_ - start;
}

std::size_t Input::read(std::span<char> buffer) {
  const std::size_t count = peek(1).copy(buffer.data(), buffer.size());
  consume(count);
  if (count == 0 && damage_) throw Error(*damage_, Error::Kind::damage);
  return count;
}

void Input::refill(std::size_t count) {
  if (ended_) return;
  if (begin_ > 0) {
    std::copy(buffer_.data() + begin_, buffer_.data() + end_, buffer_.data());
    end_ -= std::exchange(begin_, 0);
  }
  while (end_ < count && !ended_) {
    // The buffer grows with what arrives, never with what a length field claims.
    if (buffer_.size() - end_ < least_refill / 2) buffer_.resize(end_ + std::max(least_refill, end_ / 2));
    end_ += pull(std::span(buffer_).subspan(end_));
  }
}

std::size_t Input::pull(std::span<char> buffer) {
  std::size_t count = 0;
  try {
    count = source_->read(buffer);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::damage) throw;
    damage_ = error.message();
  }
  ended_ = count == 0;
  return count;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t searched = 0;
  for (std::string_view text = input_.peek(1); text.size() > searched; text = input_.peek(searched + 1)) {
    const std::size_t end = text.find('\n', searched);
    if (std::min(end, text.size()) > limits::line_bytes) fail_long_line(line_number_ + 1);
    if (end != npos) {
      ++line_number_;
      return trim_back(input_.take(end + 1));
    }
    searched = text.size();
  }
  if (searched == 0 || input_.damage()) return std::nullopt;
  ++line_number_;
  return trim_back(input_.take(searched));
}

void fail_long_line(std::uint64_t line_number) {
  throw Error::at_line(line_number,
                       formatted("is longer than the limit of {} MiB", limits::line_bytes / limits::mebibyte));
}

}  // namespace t2s
