// A pasted JSON file may have a prompt or a title above it.
#pragma once

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s {

// Moves the input to the start of the object, and reports any text before it as damage.
void skip_lines_above_json(Content& content, Diagnostics& diagnostics);

}  // namespace t2s
