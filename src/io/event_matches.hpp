// Finds the matches in the JSON of a timeline, where the same few phrases alternate with numbers:
//
//   ,{"type":"C","frame":121,"at":42838995875},{"type":"C","frame":134,"at":42838995875},{"type":"C","frame":152,...
//                                                                    ^ from here, the text repeats that after 121
//
// A digit is never worth a search, and any other text is looked for in one place: where a match last began with the
// same four bytes. That is one look-up for each event, where zlib hashes every byte, and the near matches code shorter.
#pragma once

#include <string_view>
#include <vector>

#include "deflate_block.hpp"

namespace t2s {

// Replaces the tokens. They spell any text rightly, but only a timeline briefly.
void find_event_matches(std::string_view text, std::vector<DeflateToken>& tokens);

}  // namespace t2s
