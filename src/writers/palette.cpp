#include "palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {
namespace {

struct Swatch {
  std::string_view label;
  std::uint32_t rgb;
};

// After Okabe and Ito's palette for colour-blind readers, light enough for black text. In the order of Origin.
constexpr std::array<Swatch, 9> swatches{{{"Application", 0xF2A21F},
                                          {".NET libraries", 0x7CC4EE},
                                          {"Runtime", 0x2FB28C},
                                          {"Native and OS libraries", 0xF4EC7F},
                                          {"Kernel", 0xD592B9},
                                          {"Groups", 0x8590E8},
                                          {"Other", 0xD9D9D9},
                                          {"Standard libraries", 0x9FDDE0},
                                          {"Packages", 0xB5CC6A}}};

std::string towards_white(std::uint32_t rgb, long percent) {
  std::string colour = "#";
  for (const int shift : {16, 8, 0}) {
    const long channel = (rgb >> shift) & 0xFF;
    colour += formatted("{:02x}", channel + (255 - channel) * percent / 100);
  }
  return colour;
}

const Swatch& swatch_of(Origin origin) { return swatches[static_cast<std::size_t>(origin)]; }

constexpr long shades = 24;

}  // namespace

std::string colour_of(const Frame& frame) {
  // By the bare function, so that the style of names makes no difference.
  const std::string_view name = frame.name_without_module().substr(0, frame.name_without_module().find('('));
  return towards_white(swatch_of(origin_of(frame)).rgb, static_cast<long>(hash_text(name) % shades));
}

std::vector<LegendEntry> legend_of_all_origins() {
  std::vector<LegendEntry> legend;
  legend.reserve(swatches.size());
  for (const Swatch& swatch : swatches)
    legend.push_back({std::string(swatch.label), towards_white(swatch.rgb, shades / 2)});
  return legend;
}

std::vector<LegendEntry> legend_of(const FrameTable& frames) {
  std::set<Origin> origins;
  for (std::size_t id = 0; id < frames.size(); ++id) origins.insert(origin_of(frames[id_at<FrameId>(id)]));
  const std::vector<LegendEntry> all = legend_of_all_origins();
  std::vector<LegendEntry> legend;
  legend.reserve(origins.size());
  for (const Origin origin : origins) legend.push_back(all[static_cast<std::size_t>(origin)]);
  return legend;
}

std::string colour_of_change(double change) {
  const long strength = std::lround(std::min(1.0, std::abs(change)) * 90);
  return strength < 3 ? "#ececec" : towards_white(change > 0 ? 0xF0663C : 0x4A9BE0, 90 - strength);
}

}  // namespace t2s
