// Reads from names what a document without our key does not say: other tools' files, and those of our version 0.1.0.
#pragma once

#include "document.hpp"
#include "meaning.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::speedscope {

// Adds the frames, processes and metrics to the context's source.
Meaning guess_meaning(const Document& document, ReadContext& context);

}  // namespace t2s::speedscope
