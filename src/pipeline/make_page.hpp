// From a loaded profile to all that a page holds.
#pragma once

#include "destination.hpp"
#include "loader.hpp"
#include "trace2speedscope/writers/html.hpp"

namespace t2s {

// Each view and metric goes through the same stages as it does for `top`, so the figures are the same.
Page make_page(Profile profile, const OutputFormat& format, Job& job);

}  // namespace t2s
