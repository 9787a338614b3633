#include "size_search.hpp"

#include <algorithm>
#include <cmath>

namespace t2s {
namespace {

struct Try {
  std::uint64_t amount;
  std::uint64_t size;
};

// The amounts span many powers of ten, so the first tries halve the range of those. Square roots and the four basic
// operations round alike on every system, which logarithms do not.
std::uint64_t estimate_amount(Try low, Try high, std::uint64_t aim, bool bisects) {
  const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
  if (bisects || high.size == UINT64_MAX)
    return static_cast<std::uint64_t>(std::sqrt(real(low.amount + 1) * real(high.amount + 1))) - 1;
  const double share = real(aim - low.size) / real(high.size - low.size);
  // Each further amount adds less than the one before, so the straight line is drawn over their square roots.
  const double low_root = std::sqrt(real(low.amount));
  const double step = share * (std::sqrt(real(high.amount)) - low_root);
  return static_cast<std::uint64_t>((low_root + step) * (low_root + step));
}

}  // namespace

std::optional<std::uint64_t> largest_fitting_amount(std::uint64_t least, std::uint64_t most, std::uint64_t limit,
                                                    const SizeAtAmount& size_at) {
  Try low{least, size_at(least)};
  if (low.size > limit) return std::nullopt;
  Try high{std::max(least, most) + 1, UINT64_MAX};
  // A page's script alone can fill nine tenths of a limit, so what counts is the room above the least size.
  const std::uint64_t slack = std::max((limit - low.size) / 10, limit / 100);
  for (int tries = 1; low.size < limit - slack && low.amount + 1 < high.amount; ++tries) {
    // Estimates can creep, so every third try bisects.
    const std::uint64_t amount =
        std::clamp(estimate_amount(low, high, limit - slack / 2, tries % 3 == 0), low.amount + 1, high.amount - 1);
    const std::uint64_t size = size_at(amount);
    (size <= limit ? low : high) = {amount, size};
  }
  return low.amount;
}

}  // namespace t2s
