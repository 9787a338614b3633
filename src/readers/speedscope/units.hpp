// The format's units, and the decimals that its counts need.
#pragma once

#include <optional>
#include <string_view>

#include "document.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::speedscope {

// Empty for a unit that is not of time.
std::optional<double> nanoseconds_in(std::string_view unit);
// "time", "bytes" or "weight". `decimals` applies to the last.
Metric metric_of_unit(std::string_view unit, int decimals);
// The fewest decimals that hold all the counts of the document.
int decimals_of_counts(const Document& document);

}  // namespace t2s::speedscope
