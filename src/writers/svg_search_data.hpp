// What the SVG's search adds up. The boxes that are drawn would not do: a function can have all the weight, in boxes
// that are each too narrow. assets/svg/matched.js reads it.
#pragma once

#include <vector>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// `inclusive` is by stack id.
void write_search_data(const StackSource& source, const std::vector<Weight>& inclusive, Output& out);

}  // namespace t2s
