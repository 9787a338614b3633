// The JSON parser's view of an Input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s::speedscope {

// The parser keeps each token whole in memory, so a token's length is bounded here.
class InputIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  InputIterator() = default;
  InputIterator(Input& input, const std::uint64_t& token_start) : input_(&input), token_start_(&token_start) {}

  char operator*() const { return input_->peek(1).front(); }
  InputIterator& operator++() {
    input_->consume(1);
    if (input_->offset() - *token_start_ > limits::line_bytes) {
      throw Error::at_offset(*token_start_, formatted("a JSON value is longer than the limit of {} MiB",
                                                      limits::line_bytes / limits::mebibyte));
    }
    return *this;
  }
  // An iterator is only ever compared with the end.
  bool operator==(const InputIterator& /*end*/) const { return input_->peek(1).empty(); }

 private:
  Input* input_ = nullptr;
  const std::uint64_t* token_start_ = nullptr;
};

}  // namespace t2s::speedscope
