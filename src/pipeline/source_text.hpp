// The source text that --sources adds to a page.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/writers/html.hpp"

namespace t2s {

// The lines that have samples, and their neighbours. A name from a trace is never opened: it is compared with the ends
// of the paths that are found in the folders, and links are not followed out of those.
SourceText read_source_text(const std::vector<StackSource>& profiles, const std::vector<std::string>& folders,
                            Diagnostics& diagnostics);

// For profiles that have lost some of their lines since the text was read.
void drop_unused_source_text(const std::vector<StackSource>& profiles, SourceText& text);

}  // namespace t2s
