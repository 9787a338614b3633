// Data inside a picture. assets/unpack.js is the reverse.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// Gzip, and then base64, which needs no escaping in HTML or XML.
std::string packed_text(std::string_view bytes);

}  // namespace t2s
