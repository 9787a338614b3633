// Reads the self weight of each function back from our outputs, with none of the code that wrote them.
#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "speedscope_check.hpp"

namespace t2s::test {

std::string_view between(std::string_view text, std::string_view before, std::string_view after);

// Each field of a protobuf message, with a number as the bytes of its varint.
std::multimap<std::uint64_t, std::string_view> fields_of(std::string_view message);
std::uint64_t last_number(std::string_view message, std::uint64_t field);

Stacks self_in_chromium(const std::string& text);
Stacks self_in_pprof(const std::string& packed);
// A page or an SVG with its compressed data in plain, where a test can look for text. Other text stays as it is.
std::string with_blocks_unpacked(std::string_view picture);
nlohmann::json index_of_page(const std::string& page);
// Of the profile that it opens with.
Stacks self_in_html(const std::string& page);
// A box's width, less those of the boxes that stand on it.
Stacks self_in_svg(const std::string& svg);
// `key` is the column of the JSON rows.
Stacks self_in_report(const std::string& text, const char* key);

}  // namespace t2s::test
