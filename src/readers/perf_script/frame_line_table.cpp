#include "frame_line_table.hpp"

#include <string>
#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {

// For the text that was added last.
LineId FrameLineTable::add(const std::optional<FrameLine>& parsed) {
  constexpr std::size_t bytes_in_index = 32;
  bytes_ += texts_.back().size() + sizeof(std::string) + sizeof(FrameLine) + bytes_in_index;
  parsed_.push_back(parsed);
  frames_.push_back(FrameId::invalid);
  is_frame_.push_back(parsed.has_value());
  in_interrupt_.emplace_back();
  return static_cast<LineId>(parsed_.size() - 1);
}

LineId FrameLineTable::intern(std::string_view text, PairKey fingerprint) {
  return ids_.find_or_make(fingerprint, [&] { return add(parse_frame_line(texts_.emplace_back(text))) + 1; }) - 1;
}

// All lines are hashed before the first is looked up, so that their cache misses overlap.
std::size_t FrameLineTable::take_frames(const ChainText& chain, std::vector<LineId>& frames) {
  if (ahead_.size() < chain.line_count()) ahead_.resize(chain.line_count());
  std::size_t hashed = 0;
  for (; hashed < chain.line_count() && chain.line(hashed).starts_with('\t'); ++hashed) {
    ahead_[hashed] = fingerprint_of(trim_back(chain.line(hashed)));
    ids_.prefetch_slot(ahead_[hashed]);
  }
  for (std::size_t index = 0; index < hashed; ++index) {
    const std::uint32_t known = ids_.find(ahead_[index]);
    const LineId id = known != 0 ? known - 1 : intern(trim_back(chain.line(index)), ahead_[index]);
    if (!is_frame_[id]) return index;
    frames.push_back(id);
  }
  return hashed;
}

LineId FrameLineTable::with_source_line(LineId frame, std::string_view detail) {
  const std::uint32_t detail_id = details_.intern(detail);
  return with_details_.find_or_make({frame, detail_id}, [&] {
    FrameLine line = parsed_[frame].value_or(FrameLine{});
    add_source_line(details_[detail_id], line);
    texts_.push_back(std::string(texts_[frame]).append("\n").append(detail));
    return add(line);
  });
}

bool FrameLineTable::is_in_interrupt(LineId id) {
  std::optional<bool>& known = in_interrupt_[id];
  if (!known) known = is_interrupt_handler(parsed_[id].value_or(FrameLine{}).symbol);
  return *known;
}

}  // namespace t2s::perf
