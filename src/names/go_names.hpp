// Readable names of Go functions.
#pragma once

#include <optional>
#include <string_view>

#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::names {

// `shop.(*Cart[go.shape.int]).Total.func1.2` gives `shop.(*Cart).Total (closure)`. A name that does not have the form
// of Go's gives nothing.
std::optional<ReadableName> readable_go_name(std::string_view text);

}  // namespace t2s::names
