// The endings that compilers and linkers add to the symbol of a function when they copy, split or version it.
#pragma once

#include <string_view>

namespace t2s::names {

struct UnsuffixedName {
  std::string_view name;
  // Whether the code is the body of an OpenMP region in that function.
  bool is_parallel_region = false;
};

// Removes `.isra.0`, `.cold`, `[clone .part.1]`, `@@GLIBC_2.2.5`, `@plt`, `$VARIANT$Haswell` and their like.
UnsuffixedName without_native_suffixes(std::string_view name);

}  // namespace t2s::names
