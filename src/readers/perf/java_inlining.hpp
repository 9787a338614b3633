// Java agents write a method and the calls that were inlined into it as one symbol of a JIT map, the caller first:
//
//   Lshop/Cart;::total->Lshop/Item;::price
//   shop/Cart::total_[j];shop/Item::price_[i]
//
// The separator is an arrow or a semicolon, and a method may end in a mark for compiled or inlined code.
#pragma once

#include <string_view>
#include <vector>

namespace t2s::perf {

// If this is false, split_inlined_calls() returns the symbol as it is.
bool may_hold_inlined_calls(std::string_view symbol);
// The methods, without their marks. A symbol of any other kind is returned as the only one.
std::vector<std::string_view> split_inlined_calls(std::string_view symbol);

}  // namespace t2s::perf
