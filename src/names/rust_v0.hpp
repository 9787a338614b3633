// Rust's v0 mangling, whose symbols start with `_R`. The grammar is in the rustc book, under "v0 Symbol Format".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace t2s::names {

// The path of the function without generic arguments or hashes, such as `<words::Mixer as words::Stage>::go`. A symbol
// that is not valid, or whose references to itself would make it unreasonably long, gives nothing.
std::optional<std::string> demangle_rust_v0(std::string_view symbol);

}  // namespace t2s::names
