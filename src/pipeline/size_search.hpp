// Finds how much of some kind of detail an output has room for. Only a writer knows its size, and each try costs a
// whole output, so the next try is estimated from the sizes so far.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace t2s {

// The size with that amount of detail. Far over the limit, it may give up and return UINT64_MAX.
using SizeAtAmount = std::function<std::uint64_t(std::uint64_t amount)>;

// An amount from `least` to `most` whose size was measured and fits: one that fills nine tenths of the room that
// `least` leaves, or 99% of the limit, or else the last before one that is too large. Size has to grow with the amount,
// near enough. Empty if `least` is too large.
std::optional<std::uint64_t> largest_fitting_amount(std::uint64_t least, std::uint64_t most, std::uint64_t limit,
                                                    const SizeAtAmount& size_at);

}  // namespace t2s
