// Ways to take detail from one of a page's profiles. Each leaves the profile in the state that a page needs.
#pragma once

#include <string>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Such as "the raw view of wall", for the remarks.
std::string name_in_page(const StackSource& source);

// Makes the source canonical and sums its runs in slices. It is due whenever a transform has made some stacks equal.
void sum_for_page(StackSource& source, Nanos slice_length);

// Only that many functions keep their source lines.
void drop_page_lines(StackSource& source, std::size_t kept_functions, Nanos slice_length);

void drop_page_time(StackSource& source);

// All but the heaviest threads become [small]. The source must have no time.
void rename_light_threads(StackSource& source, std::size_t most);

}  // namespace t2s
