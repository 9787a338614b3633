// The names that patterns are tested against, so that a pattern is tested once for each function.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/transforms/pattern.hpp"
#include "trace2speedscope/transforms/readable_functions.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

class FrameNames {
 public:
  // Only the frames that are `used` can match. `readable` is null in the raw view.
  FrameNames(const FrameTable& frames, const FrameFlags& used, const ReadableFunctions* readable = nullptr);

  // The raw full name, and in the readable view also the readable name, full and short. None for an unused frame.
  [[nodiscard]] const std::vector<std::string>& operator[](FrameId frame) const;
  // The frame as the view will show it.
  [[nodiscard]] Frame shown(FrameId frame) const { return readable_ != nullptr ? (*readable_)[frame] : frames_[frame]; }
  [[nodiscard]] FrameFlags matching(const Pattern& pattern) const;
  // To follow a message that the pattern matches nothing: how to write it, if it is a name as it stands. Else empty.
  [[nodiscard]] std::string advice_on(const Pattern& pattern) const;

 private:
  const FrameTable& frames_;
  const ReadableFunctions* readable_;
  std::vector<std::vector<std::string>> names_;  // by function
};

bool matches_any(const Pattern& pattern, const std::vector<std::string>& names);

}  // namespace t2s
