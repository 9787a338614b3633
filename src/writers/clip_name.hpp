#pragma once

#include <string>
#include <string_view>

namespace t2s {

// Fits a printable name into that many columns so that the method's own name survives: parameters go first, then whole
// qualifiers from the front, and only then its end. assets/labels.js does the same.
std::string clip_name(std::string_view name, std::size_t width);

}  // namespace t2s
