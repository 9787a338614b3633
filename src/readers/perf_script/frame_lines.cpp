#include "frame_lines.hpp"

namespace t2s::perf {

std::uint32_t FrameLines::intern(std::string_view text) {
  const std::uint32_t id = texts_.intern(text);
  if (id == parsed_.size()) {
    parsed_.push_back(parse_frame_line(texts_[id]));
    frames_.push_back(FrameId::invalid);
    expectations_.emplace_back();
    bytes_ += text.size() + sizeof(std::string) + sizeof(FrameLine) + sizeof(Expectation);
  }
  return id;
}

void FrameLines::note_surprise(std::uint32_t id, std::uint32_t next) {
  Expectation& expected = expectations_[id];
  if (!std::exchange(expected.confirmed, false)) expected = {texts_[next], next, false};
}

}  // namespace t2s::perf
