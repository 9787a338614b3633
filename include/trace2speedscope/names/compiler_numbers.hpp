// Compilers number what they generate, so adding one method renames `<Load>d__2` to `<Load>d__3`.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// A key that is equal for two raw names that differ only in such numbers, in addresses and hashes, or in a script's
// line. It is not meant to be shown. Several functions of one program may share a key, such as a script's anonymous
// functions.
std::string without_compiler_numbers(std::string_view raw_name);

}  // namespace t2s
