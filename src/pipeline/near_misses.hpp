// Files that people hand to a trace converter by mistake, and what to do instead. Each description follows "is".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

// "a core dump, which has no samples; ...", for a binary file of a known kind.
std::optional<std::string_view> describe_foreign_binary(std::string_view head);
// The same for JSON, XML and the text of other profilers.
std::optional<std::string_view> describe_foreign_text(std::string_view head);
// The same for JSON that has the keys by which a format that we read is known.
std::optional<std::string_view> describe_lookalike_json(std::string_view head);
// The same for a folder or an archive, by the names in it.
std::optional<std::string_view> describe_foreign_folder(const std::vector<std::string>& names);

}  // namespace t2s
