// Every distinct frame line that one parser has met, so that each is parsed only once.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frame_line.hpp"
#include "known_stacks.hpp"
#include "trace2speedscope/base/fingerprint_table.hpp"
#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::perf {

using LineId = std::uint32_t;
constexpr LineId no_line = UINT32_MAX;

class FrameLineTable {
 public:
  LineId intern(std::string_view text) { return intern(text, fingerprint_of(text)); }
  // Appends the chain's lines, for as long as they are a tab and a frame. Returns how many.
  std::size_t take_frames(const ChainText& chain, std::vector<LineId>& frames);
  // A frame and the source line after it count as one more distinct line.
  LineId with_source_line(LineId frame, std::string_view detail);

  // The result is empty if the line is not a frame after all.
  const std::optional<FrameLine>& operator[](LineId id) const { return parsed_[id]; }
  [[nodiscard]] bool is_frame(LineId id) const { return is_frame_[id]; }
  [[nodiscard]] std::string_view text(LineId id) const { return texts_[id]; }
  // The StackNamer keeps the line's frame here. It starts as FrameId::invalid.
  FrameId& cached_frame(LineId id) { return frames_[id]; }
  // The same as is_interrupt_handler(), but worked out once for each line.
  bool is_in_interrupt(LineId id);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  LineId intern(std::string_view text, PairKey fingerprint);
  LineId add(const std::optional<FrameLine>& parsed);

  FingerprintTable ids_;  // each plus 1
  std::vector<PairKey> ahead_;
  // These five are by LineId.
  std::deque<std::string> texts_;
  std::vector<std::optional<FrameLine>> parsed_;
  std::vector<FrameId> frames_;
  std::vector<bool> is_frame_;
  std::vector<std::optional<bool>> in_interrupt_;

  TextTable details_;
  PairMap<LineId> with_details_;
  std::size_t bytes_ = 0;
};

}  // namespace t2s::perf
