// What a page gives up to meet --max-size. It says so itself, and in the diagnostics.
#pragma once

#include <functional>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/writers/html.hpp"

namespace t2s {

// Returns the size of the page, or UINT64_MAX once it is far over the limit.
using MeasurePage = std::function<std::uint64_t(const Page&)>;

// Empty if even the smallest form of the page is too large.
std::optional<Page> fit_page_to_size(Page page, std::uint64_t limit, const MeasurePage& measure,
                                     Diagnostics& diagnostics);

}  // namespace t2s
