// The rows of `top`, in the order of the canonical source.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/views/totals.hpp"

namespace t2s {

struct TopRow {
  std::string name;
  std::string module{};
  Totals weights{};
  std::string file{};
  std::uint32_t line = 0;
  bool name_has_module = false;
};

// Its line is the frame's own if it has one, and else the first of its function.
TopRow row_of(const Frame& frame, Totals weights = {});

// One for each frame that has weight. `totals` is by frame id.
std::vector<TopRow> frame_rows(const FrameTable& frames, const std::vector<Totals>& totals);
std::vector<TopRow> thread_rows(const MetricView& profile);
std::vector<TopRow> process_rows(const MetricView& profile);

// Heaviest first.
void sort_rows(std::vector<TopRow>& rows, bool by_total);

}  // namespace t2s
