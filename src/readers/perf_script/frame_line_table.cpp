#include "frame_line_table.hpp"

#include <string>
#include <utility>

namespace t2s::perf {

void FrameLineTable::add(const std::optional<FrameLine>& parsed) {
  bytes_ += texts_[parsed_.size()].size() + sizeof(std::string) + sizeof(FrameLine) + sizeof(Prediction);
  parsed_.push_back(parsed);
  frames_.push_back(FrameId::invalid);
  predictions_.emplace_back();
  in_interrupt_.emplace_back();
}

LineId FrameLineTable::intern(std::string_view text) {
  const LineId id = texts_.intern(text);
  if (id == parsed_.size()) add(parse_frame_line(texts_[id]));
  return id;
}

LineId FrameLineTable::with_source_line(LineId frame, std::string_view detail) {
  const std::uint32_t detail_id = details_.intern(detail);
  return with_details_.find_or_make({frame, detail_id}, [&] {
    FrameLine line = parsed_[frame].value_or(FrameLine{});
    add_source_line(details_[detail_id], line);
    // No line of the input holds a line break, so this text is new, and gets the next id.
    const LineId id = texts_.intern(std::string(texts_[frame]).append("\n").append(detail));
    add(line);
    return id;
  });
}

bool FrameLineTable::is_in_interrupt(LineId id) {
  std::optional<bool>& known = in_interrupt_[id];
  if (!known) known = is_interrupt_handler(parsed_[id].value_or(FrameLine{}).symbol);
  return *known;
}

void FrameLineTable::note_misprediction(LineId id, LineId caller) {
  Prediction& prediction = predictions_[id];
  if (!std::exchange(prediction.confirmed, false)) prediction = {texts_[caller], caller, false};
}

}  // namespace t2s::perf
