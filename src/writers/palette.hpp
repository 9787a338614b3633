// The colours of the pictures: one for each origin of code.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/model/frame_table.hpp"

namespace t2s {

struct LegendEntry {
  std::string label;
  std::string colour;
};

// Its origin gives the hue and its name the shade, so a function has the same colour in every picture.
std::string colour_of(const Frame& frame);
// For the origins that the frames have.
std::vector<LegendEntry> legend_of(const FrameTable& frames);
// In the order of Origin.
std::vector<LegendEntry> legend_of_all_origins();
// From -1 (shrank most) through 0 to 1 (grew most).
std::string colour_of_change(double change);

}  // namespace t2s
