// The meaning of a document that has our key. Nothing is read from a name.
#pragma once

#include "document.hpp"
#include "meaning.hpp"
#include "own_key.hpp"

namespace t2s::speedscope {

// Adds the frames, the processes, the metric and what the profile says of itself to the source. If the key has lines,
// their stacks and samples take the place of the document's.
Meaning stored_meaning(OwnKey key, Document& document, bool needs_lines, StackSource& source);

}  // namespace t2s::speedscope
