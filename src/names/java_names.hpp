// Readable names of methods on the Java virtual machine. The recorders write one method as:
//
//     Lshop/Cart;.total(I)J        Lshop/Cart;::total        perf-map-agent
//     shop/Cart.total              shop.Cart::total          async-profiler, and tools that fold stacks
//     long shop.Cart.total(int)                              the JVM's own perf map
#pragma once

#include <optional>
#include <string_view>

#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::names {

// A name gives nothing unless it shows a sign of being Java's, or is known to be.
std::optional<ReadableName> readable_java_name(std::string_view text, bool is_known_to_be_java = false);

}  // namespace t2s::names
