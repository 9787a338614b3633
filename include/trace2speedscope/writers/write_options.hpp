// What every writer of profiles is given beside the profile. The profile is one metric of a canonical source whose
// frames are projected, so a writer has nothing to decide but how its format says it.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/model/metric_view.hpp"

namespace t2s {

struct WriteOptions {
  bool all_threads = false;
  std::string title{};
  std::string exporter{};
  // What was given up to fit a size. It goes wherever the format lets a reader see it.
  std::string remark{};
  // How many of the first tracks keep their times, in a format that can list the samples of the others in order.
  std::size_t timelines = SIZE_MAX;
  // Where the time axis begins.
  Nanos origin = 0;
  unsigned jobs = 1;
  // For a format that shows functions and stores lines out of sight: the same tracks in the same order, with a frame
  // for each line. Null if there are no lines.
  const MetricView* lines = nullptr;
  // False leaves out what a very small size limit has no room for: the keys of our own in a speedscope file, and the
  // findings and the script of an SVG.
  bool own_keys = true;
  // For the SVG: the weight that is in well-known waits, and the findings of `report`.
  Weight waiting = 0;
  std::vector<std::string> findings{};
};

}  // namespace t2s
