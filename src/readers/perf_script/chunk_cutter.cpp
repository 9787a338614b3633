#include "chunk_cutter.hpp"

#include <algorithm>
#include <span>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {

std::string_view ChunkCutter::read_whole_samples(std::vector<char>& buffer) {
  // A chunk of this size stays in a core's cache between being read and being parsed.
  constexpr std::size_t chunk_size = 256 * limits::kibibyte;
  // A sample without a call chain is seen to end only when the header after it has been read too.
  constexpr std::size_t most_filled = limits::block_bytes + chunk_size;

  if (buffer.size() < carried_.size() + chunk_size) buffer.resize(carried_.size() + 2 * chunk_size);
  std::size_t filled = carried_.copy(buffer.data(), carried_.size());
  for (std::size_t wanted = chunk_size; filled < most_filled; wanted = filled) {
    wanted = std::min(wanted, most_filled - filled);
    if (buffer.size() < filled + wanted) buffer.resize(filled + wanted);
    const std::size_t count = input_.take_into(std::span(buffer).subspan(filled, wanted));
    filled += count;
    const std::string_view text(buffer.data(), filled);
    const bool at_end = count < wanted;
    ended_ = at_end && filled <= limits::block_bytes;
    const std::size_t length = ended_ ? filled : whole_samples_length(text, style_, limits::block_bytes);
    if (length > 0 || ended_) {
      carried_ = text.substr(length);
      return text.substr(0, length);
    }
    if (at_end) break;
  }
  throw Error(
      formatted("a line or a sample is longer than the limit of {} MiB", limits::block_bytes / limits::mebibyte));
}

}  // namespace t2s::perf
