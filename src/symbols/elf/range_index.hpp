// Finds which of some overlapping ranges of addresses counts at an address.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace t2s::elf {

class RangeIndex {
 public:
  struct Range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::size_t id = 0;
  };
  // Which id counts where ranges overlap.
  enum class Winner : std::uint8_t { lowest, highest };

  RangeIndex() = default;
  RangeIndex(std::vector<Range> ranges, Winner winner);

  [[nodiscard]] std::optional<std::size_t> find(std::uint64_t address) const;

 private:
  std::vector<Range> pieces_;  // in rising order, and apart
};

}  // namespace t2s::elf
