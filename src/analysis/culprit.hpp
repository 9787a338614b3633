// Which functions a change lies in. Every caller of a function that grew has grown with it, and each of its callees by
// a part, so the one to name is the deepest that still has most of the change. Functions are given by their indexes.
#pragma once

#include <vector>

#include "function_tests.hpp"

namespace t2s {

// The part of the total's growth that is in stacks with one of the tested functions.
double growth_in_functions(const FunctionTests& tests);

// Whether the shares of the other functions shrank as they would if this one's growth were new work: of most of them by
// weight, or of nearly all and of more than one.
bool is_new_work(const FunctionTests& tests, std::size_t function);
bool crowds_out_all_others(const FunctionTests& tests, std::size_t function);

// For a total that grew, the weightiest first. None if everything grew alike.
std::vector<std::size_t> find_culprits(const FunctionTests& tests, double tolerance);

// Those that grew or shrank beyond the noise, apart from the culprits, their callers and their callees.
std::vector<std::size_t> find_other_changes(const FunctionTests& tests, const std::vector<std::size_t>& culprits);

}  // namespace t2s
