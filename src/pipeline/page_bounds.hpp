// What a page gives up to stay quick in a browser. It says so itself, and in the diagnostics.
#pragma once

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/writers/html.hpp"

namespace t2s {

// A browser goes through all of a profile for each answer.
struct PageBounds {
  std::size_t nodes = 2'000'000;  // of its tree of stacks
  std::size_t runs = 2'000'000;   // once they are summed in slices
};

void keep_page_quick(Page& page, const PageBounds& bounds, Diagnostics& diagnostics);

}  // namespace t2s
