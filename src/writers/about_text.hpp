// What a profile says of itself, in sentences, for the outputs that people read.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

// "5.90 s wall · 4,709 samples · 3 threads", and what was given up.
std::string subtitle_of(const MetricView& profile, const WriteOptions& options);

// "the time that threads ran on a CPU"; empty for a metric that is not one of ours.
std::string_view meaning_of(const Metric& metric);

// What the total is a sum of, and how much of it is waiting, for a reader who would take it for the recording's length.
std::string explain_total(const MetricView& profile, std::size_t threads, Weight waiting);

// "app.nettrace (nettrace)"
std::string name_inputs(const About& about);

// One sentence each for where it came from, what was applied and each kind of damage, and then the user's notes.
std::vector<std::string> about_lines(const About& about);

// Five runs give each warning five times over, and the result has to fit on a screen.
std::vector<std::string> first_warnings(const std::vector<std::string>& warnings);

// Breaks the lines at blanks, for a format that cannot wrap them itself.
std::vector<std::string> wrap_lines(const std::vector<std::string>& lines, std::size_t width);

}  // namespace t2s
