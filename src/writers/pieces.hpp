// Spells a long list on several threads. The bytes are those that one thread would write.
#pragma once

#include <functional>

#include "trace2speedscope/io/sink.hpp"

namespace t2s {

// Spells the items from `first` up to `last`. Several threads call it at once.
using SpellItems = std::function<void(std::size_t first, std::size_t last, Output& out)>;

void write_in_pieces(std::size_t count, unsigned jobs, const SpellItems& spell, Output& out);

}  // namespace t2s
