// Rust's legacy mangling borrows C++'s `_ZN...E`, escapes punctuation as in `$LT$`, writes `..` for `::`, and ends in a
// hash. A C++ demangler, such as that of DTrace or an older perf, undoes only the first of these.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace t2s {

// The path in a legacy Rust symbol, whether it is mangled or half demangled, without the hash. Any other text gives
// nothing. `_$LT$mill..Stone$GT$::run::h0123456789abcdef` gives `<mill::Stone>::run`.
std::optional<std::string> demangle_rust_legacy(std::string_view symbol);

}  // namespace t2s
