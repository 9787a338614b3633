// Readable names of C, C++ and Rust functions, from their demangled names.
#pragma once

#include <string_view>

#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::names {

// A guess, for formats that do not say what kind of code a frame is.
bool looks_like_cpp_or_rust(std::string_view name);

// The parameters may be given apart or end the name.
ReadableName readable_native_name(std::string_view name, std::string_view parameters);

}  // namespace t2s::names
