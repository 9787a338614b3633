#include "known_stacks.hpp"

#include <algorithm>

namespace t2s::perf {

void find_chains(std::string_view text, std::span<const std::uint32_t> line_ends, std::vector<ChainText>& chains) {
  chains.clear();
  if (line_ends.empty()) return;
  // A chain needs a line after it, so the last line end neither starts nor ends one.
  const auto last = line_ends.end() - 1;
  const auto before_tab = [text](std::uint32_t end) { return text[end + 1] == '\t'; };
  const auto before_blank_line = [text](std::uint32_t end) { return text[end + 1] == '\n' || text[end + 1] == '\r'; };
  for (auto start = line_ends.begin(); (start = std::find_if(start, last, before_tab)) != last;) {
    const auto end = std::find_if(start, last, before_blank_line);
    if (end == last) return;
    const std::string_view lines = text.substr(*start + 1, *end - *start);
    chains.emplace_back() = {lines, {start, end + 1}, fingerprint_of(lines)};
    start = end;
  }
}

void KnownStacks::look_up(std::span<ChainText> chains) {
  const std::lock_guard lock(mutex_);
  for (const ChainText& chain : chains) stacks_.prefetch_slot(chain.fingerprint);
  for (ChainText& chain : chains) chain.stack = id_at<StackId>(stacks_.find(chain.fingerprint));
}

void KnownStacks::add(std::span<const ChainText> chains) {
  const std::lock_guard lock(mutex_);
  for (const ChainText& chain : chains) stacks_.prefetch_slot(chain.fingerprint);
  for (const ChainText& chain : chains) stacks_.find_or_make(chain.fingerprint, [&] { return index_of(chain.stack); });
}

}  // namespace t2s::perf
