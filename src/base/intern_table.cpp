#include "trace2speedscope/base/intern_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace t2s {

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void HashIndex::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(16, slots_.size() * 2)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id == vacant) continue;
    std::size_t place = slot.tag & mask;
    while (slots_[place].id != vacant) place = (place + 1) & mask;
    slots_[place] = slot;
  }
}

std::uint32_t TextTable::intern(std::string_view text) {
  const std::uint32_t id =
      index_.find_or_add(hash_text(text), texts_.size(), [&](std::uint32_t other) { return texts_[other] == text; });
  if (id == texts_.size()) texts_.emplace_back(text);
  return id;
}

}  // namespace t2s
