// Shortens the name of a function for a narrow box or column. assets/common/labels.js does the same in the browser.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace t2s {

// Fits a printable name into that many columns so that its most telling word survives. Parameters go first, then whole
// qualifiers from the front, and only then the end. The telling word is the last one that is not common to many
// functions, so it is `Load` and not `MoveNext` in `Orders+<Load>d__5.MoveNext`.
std::string clip_name(std::string_view name, std::size_t width);

}  // namespace t2s
