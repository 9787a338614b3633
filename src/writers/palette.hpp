// What the pictures share: a colour for each origin of code, and the line under the title.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {

struct LegendEntry {
  std::string label;
  std::string colour;
};

// Its origin gives the hue and its name the shade, so a function has the same colour in every picture.
std::string colour_of(const Frame& frame);
// For the origins that the frames have.
std::vector<LegendEntry> legend_of(const FrameTable& frames);
// From -1 (shrank most) through 0 to 1 (grew most).
std::string colour_of_change(double change);

// "5.90 s wall · 4,709 samples · 3 threads", and what was given up.
std::string subtitle_of(const StackSource& source, const WriteOptions& options);

}  // namespace t2s
