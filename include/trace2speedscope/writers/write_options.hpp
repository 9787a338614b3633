// What every writer of profiles is given beside the profile. The profile is one metric of a canonical source whose
// frames are projected, so a writer has nothing to decide but how its format says it.
#pragma once

#include <string>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/model/metric_view.hpp"

namespace t2s {

struct WriteOptions {
  bool all_threads = false;
  std::string title{};
  std::string exporter{};
  // What was given up to fit a size. It goes wherever the format lets a reader see it.
  std::string remark{};
  // Where the time axis begins.
  Nanos origin = 0;
  unsigned jobs = 1;
  // For a format that shows functions and stores lines out of sight: the same tracks in the same order, with a frame
  // for each line. Null if there are no lines.
  const MetricView* lines = nullptr;
  // False leaves out the keys of our own in a speedscope file, which a very small size limit has no room for.
  bool own_keys = true;
};

}  // namespace t2s
