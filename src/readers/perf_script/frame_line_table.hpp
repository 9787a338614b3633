// Every distinct frame line that one parser has met, so that each is parsed only once.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "frame_line.hpp"
#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::perf {

using LineId = std::uint32_t;
constexpr LineId no_line = UINT32_MAX;

class FrameLineTable {
 public:
  LineId intern(std::string_view text);
  // A frame and the source line after it count as one more distinct line.
  LineId with_source_line(LineId frame, std::string_view detail);

  // The result is empty if the line is not a frame after all.
  const std::optional<FrameLine>& operator[](LineId id) const { return parsed_[id]; }
  [[nodiscard]] std::string_view text(LineId id) const { return texts_[id]; }
  // The StackNamer keeps the line's frame here. It starts as FrameId::invalid.
  FrameId& cached_frame(LineId id) { return frames_[id]; }
  // The same as is_interrupt_handler(), but worked out once for each line.
  bool is_in_interrupt(LineId id);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // A function mostly has the caller that it had before, and comparing with that line is cheaper than a look-up.
  struct Prediction {
    std::string_view text;
    LineId id = no_line;
    bool confirmed = false;  // if so, it outlasts one miss
  };
  Prediction& predicted_caller(LineId id) { return predictions_[id]; }
  void note_misprediction(LineId id, LineId caller);

 private:
  void add(const std::optional<FrameLine>& parsed);

  TextTable texts_;
  // These four are by LineId.
  std::vector<std::optional<FrameLine>> parsed_;
  std::vector<FrameId> frames_;
  std::vector<Prediction> predictions_;
  std::vector<std::optional<bool>> in_interrupt_;

  TextTable details_;
  PairMap<LineId> with_details_;
  std::size_t bytes_ = 0;
};

}  // namespace t2s::perf
