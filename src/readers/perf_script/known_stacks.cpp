#include "known_stacks.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

constexpr bool starts_blank_line(char first) { return first == '\n' || first == '\r'; }

// The text up to the first blank line, or nothing if there is none.
ChainText until_blank_line(std::string_view text) {
  // Compilers turn the loop over a block into vector instructions.
  constexpr std::size_t block = 128;
  ChainText chain;
  std::size_t position = 0;
  for (; position + block < text.size(); position += block) {
    const char* const bytes = text.data() + position;
    std::uint8_t line_ends = 0;
    std::uint8_t blank_lines = 0;
    for (std::size_t index = 0; index < block; ++index) {
      const std::uint8_t ends_line = bytes[index] == '\n' ? 1 : 0;
      line_ends = static_cast<std::uint8_t>(line_ends + ends_line);
      blank_lines |= starts_blank_line(bytes[index + 1]) ? ends_line : std::uint8_t{0};
    }
    if (blank_lines != 0) break;
    chain.line_count += line_ends;
  }
  for (position = text.find('\n', position); position < text.size() - 1; position = text.find('\n', position + 1)) {
    ++chain.line_count;
    if (!starts_blank_line(text[position + 1])) continue;
    chain.text = text.substr(0, position + 1);
    return chain;
  }
  return {};
}

}  // namespace

void find_chains(std::string_view text, std::vector<ChainText>& chains) {
  chains.clear();
  for (std::size_t end = text.find('\n'); end != npos; end = text.find('\n')) {
    text.remove_prefix(end + 1);
    if (!text.starts_with('\t')) continue;
    ChainText chain = until_blank_line(text);
    if (chain.text.empty()) return;
    chain.fingerprint = fingerprint_of(chain.text);
    chains.push_back(chain);
    text.remove_prefix(chain.text.size());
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
