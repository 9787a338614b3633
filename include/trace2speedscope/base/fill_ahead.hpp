// Two stages of work, each on a thread of its own, so that the tables of each stay in the cache of one core.
#pragma once

#include <cstddef>
#include <functional>

namespace t2s {

// Fills the caller's slots in rotation until `fill` returns false, and uses them on this thread in the same order. A
// slot is filled again only after its use. A failure of `fill` is thrown once all that came before it is used.
void fill_ahead(unsigned jobs, std::size_t slot_count, const std::function<bool(std::size_t slot)>& fill,
                const std::function<void(std::size_t slot)>& use);

}  // namespace t2s
