#include "trace2speedscope/base/intern_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "fingerprint_avx2.hpp"

namespace t2s {

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint64_t new_hash_seed() {
  return hash_pair(0, static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()));
}

PairKey fingerprint_of(std::string_view bytes) {
#ifdef T2S_AVX2
  // XXH3 uses vector instructions only past this size.
  constexpr std::size_t longest_without_vectors = 240;
  if (bytes.size() > longest_without_vectors && __builtin_cpu_supports("avx2")) {
    PairKey key;
    fingerprint_with_avx2(bytes.data(), bytes.size(), hash_seed, key.first, key.second);
    return key;
  }
#endif
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), hash_seed);
  return {hash.high64, hash.low64};
}

HashIndex::Slot& HashIndex::vacancy_for(std::uint32_t tag) {
  std::size_t index = tag & mask_;
  while (slots_[index].id != missing) index = (index + 1) & mask_;
  return slots_[index];
}

std::uint32_t& HashIndex::add(std::uint64_t hash, std::size_t id) {
  // Collisions cost mispredicted branches, so a table that fits in the cache anyway is kept emptier.
  constexpr std::size_t small = 2048;
  if (++used_ * (slots_.size() < small ? 8 : 2) > slots_.size()) grow();
  const auto tag = static_cast<std::uint32_t>(hash);
  Slot& slot = vacancy_for(tag);
  slot = {tag, static_cast<std::uint32_t>(id)};
  return slot.id;
}

void HashIndex::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(8, slots_.size() * 2)));
  mask_ = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id != missing) vacancy_for(slot.tag) = slot;
  }
}

std::uint32_t TextTable::intern(std::string_view text) {
  const std::uint32_t id = index_.find_or_add(XXH3_64bits_withSeed(text.data(), text.size(), hash_seed), texts_.size(),
                                              [&](std::uint32_t other) { return texts_[other] == text; });
  if (id == texts_.size()) texts_.emplace_back(text);
  return id;
}

}  // namespace t2s
