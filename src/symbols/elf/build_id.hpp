// Build ids, in lower-case hexadecimal digits. perf has room for 20 bytes: it cuts a longer id, and before Linux 5.10
// it padded a shorter one with zeros and did not say so.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::elf {

// Empty for an id of zeros alone, and for text that is no id and so must not become part of a path.
std::string checked_build_id(std::string_view recorded);
// Cut or padded to 20 bytes, which is also the key in a symbol store.
std::string padded_build_id(std::string_view id);
bool is_same_build(std::string_view left, std::string_view right);
// What a file with that recorded id may be filed under, the likeliest first.
std::vector<std::string> build_id_spellings(const std::string& id);

}  // namespace t2s::elf
