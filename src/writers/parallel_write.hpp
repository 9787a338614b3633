// Writes a long list on several threads. The bytes are those that one thread would write.
#pragma once

#include <functional>

#include "trace2speedscope/io/sink.hpp"

namespace t2s {

// Writes the items from `first` up to `last`. Several threads call it at once.
using WriteItems = std::function<void(std::size_t first, std::size_t last, Output& out)>;

void write_in_parallel(std::size_t count, unsigned jobs, const WriteItems& write_items, Output& out);

}  // namespace t2s
