// Finds the JSON in the first bytes of a file. A pasted file may have a prompt or a title above it.
#pragma once

#include <optional>
#include <string_view>

#include "json_reader.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s {

// Whether the text holds an object or an array of objects. Nothing for any other text.
std::optional<JsonShape> outermost_json_shape(std::string_view head);
// Whether some object has this key, at any depth.
bool has_json_key(std::string_view head, std::string_view key);

// Moves the input to the start of the JSON, and reports any text before it as damage.
void skip_lines_above_json(Content& content, Diagnostics& diagnostics);

}  // namespace t2s
