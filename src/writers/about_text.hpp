// What a profile says of itself, in sentences, for the outputs that people read.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

// "5.90 s wall · 4,709 samples · 3 threads", and what was given up.
std::string subtitle_of(const MetricView& profile, const WriteOptions& options);

// One sentence each for where it came from, what was applied and each kind of damage, and then the user's notes.
std::vector<std::string> about_lines(const About& about);

// Breaks the lines at blanks, for a format that cannot wrap them itself.
std::vector<std::string> wrap_lines(const std::vector<std::string>& lines, std::size_t width);

}  // namespace t2s
