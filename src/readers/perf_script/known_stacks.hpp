// Most samples repeat an earlier call chain to the letter. Such a chain is recognised by the fingerprint of its whole
// text, and none of its lines is parsed. All parsers share this table. Whether one of them finds a chain there depends
// on how far the others have come, but the stack that it ends up with does not.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/fingerprint_table.hpp"
#include "trace2speedscope/base/ids.hpp"

namespace t2s::perf {

// The lines between a paragraph's first and the blank line that ends it.
struct ChainText {
  std::string_view text;
  // The chunk's offsets of the line end before the text, and of each one in it.
  std::span<const std::uint32_t> line_ends;
  PairKey fingerprint{};
  StackId stack = StackId::root;  // the root until it is known

  [[nodiscard]] std::size_t line_count() const { return line_ends.size() - 1; }
  // Without its line end.
  [[nodiscard]] std::string_view line(std::size_t index) const {
    return {text.data() + (line_ends[index] - line_ends[0]), line_ends[index + 1] - line_ends[index] - 1};
  }
};

// Replaces the list by the chains in the text that start with a tab, as perf prints them.
void find_chains(std::string_view text, std::span<const std::uint32_t> line_ends, std::vector<ChainText>& chains);

class KnownStacks {
 public:
  // Fills in the stacks that are known.
  void look_up(std::span<ChainText> chains);
  void add(std::span<const ChainText> chains);

 private:
  std::mutex mutex_;
  FingerprintTable stacks_;
};

}  // namespace t2s::perf
