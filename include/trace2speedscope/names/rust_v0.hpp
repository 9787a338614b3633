// Rust's v0 mangling, whose symbols start with `_R`. The grammar is in the rustc book, under "v0 Symbol Format".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace t2s::names {

// The path of the function without generic arguments or hashes, such as `<words::Mixer as words::Stage>::go`. A symbol
// that is not valid, or whose references to itself would make it unreasonably long, gives nothing.
std::optional<std::string> demangle_rust_v0(std::string_view symbol);

// The same with all that perf prints of it: `words::mix::<u8>::{closure#0}`. It gives up after `most_work` bytes read
// and written.
std::optional<std::string> spell_rust_v0(std::string_view symbol, std::size_t most_work);

}  // namespace t2s::names
