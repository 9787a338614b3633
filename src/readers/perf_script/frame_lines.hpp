// Every distinct frame line that one parser has met, so that each is taken apart only once.
#pragma once

#include <vector>

#include "lines.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::perf {

class FrameLines {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  std::uint32_t intern(std::string_view text);
  // Empty if it is not a frame after all.
  const std::optional<FrameLine>& operator[](std::uint32_t id) const { return parsed_[id]; }
  // A cache for whoever names the frames.
  FrameId& frame(std::uint32_t id) { return frames_[id]; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // A function mostly has the caller that it had before, and comparing with that line is cheaper than a look-up.
  struct Expectation {
    std::string_view text;
    std::uint32_t id = none;
    bool confirmed = false;  // then one exception does not replace it
  };
  Expectation& expected_after(std::uint32_t id) { return expectations_[id]; }
  void note_surprise(std::uint32_t id, std::uint32_t next);

 private:
  TextTable texts_;
  std::vector<std::optional<FrameLine>> parsed_;
  std::vector<FrameId> frames_;
  std::vector<Expectation> expectations_;
  std::size_t bytes_ = 0;
};

}  // namespace t2s::perf
