// Reads the decorated names that Microsoft's compiler gives to functions.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// The qualified name in a decorated name, or the symbol itself if it uses a part of the grammar that we do not know.
std::string undecorate_msvc(std::string_view symbol);

}  // namespace t2s
