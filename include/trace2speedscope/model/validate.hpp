// The invariants of a StackSource, which every stage must leave intact.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// The first broken invariant, or nothing for a sound source.
std::optional<std::string> validate(const StackSource& source);

// In a build with T2S_VALIDATE, as the sanitizer builds are, a broken invariant ends the program with the name of the
// stage that broke it. In any other build this does nothing.
void validate_after(std::string_view stage, const StackSource& source);

}  // namespace t2s
