// Files that people hand to a trace converter by mistake, and what to do instead. Each description follows "is".
#pragma once

#include <optional>
#include <string_view>

namespace t2s {

// "a core dump, which has no samples; ...", for a binary file of a known kind.
std::optional<std::string_view> describe_foreign_binary(std::string_view head);
// The same for JSON, XML and the text of other profilers.
std::optional<std::string_view> describe_foreign_text(std::string_view head);

}  // namespace t2s
