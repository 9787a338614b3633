// Readable names of functions in scripts, whose recorders put the position into the name:
//
//     JS:*total /srv/cart.js:10:5       V8's perf map, with the position of the definition
//     total (/srv/cart.js:10:5)         other tools for JavaScript, with or without the brackets
//     py::total:/srv/cart.py            CPython's perf map
//     total (cart.py:12)                py-spy, with the line being run
//     /srv/cart.py:total:12             Austin, likewise
//     total - models/cart.rb:12         rbspy, likewise
//     /srv/cart.php                     the top level of a script
#pragma once

#include <optional>
#include <string_view>

#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::names {

// A name in none of these forms gives nothing.
std::optional<ReadableName> readable_script_name(std::string_view text);

}  // namespace t2s::names
