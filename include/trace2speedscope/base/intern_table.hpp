// Open-addressing tables that hand out dense 32-bit ids in order of first use. Nothing is ever erased, and the order
// of the hashes is never visible.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace t2s {

// hash_text() and hash_pair() give the same result every time the program runs, so outputs may depend on them.
std::uint64_t hash_text(std::string_view text);

constexpr std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t mixed = (first * 0x9E3779B97F4A7C15ULL) ^ second;
  return ((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32;
}

// Tables hash their keys with a number that changes each time the program starts, so that no file can be crafted to
// collide.
std::uint64_t new_hash_seed();
inline const std::uint64_t hash_seed = new_hash_seed();
inline std::uint64_t hash_key(std::uint64_t first, std::uint64_t second) {
  return hash_pair(first + hash_seed, second);
}

// Asks for memory ahead of its use, so that several cache misses overlap.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  // Without this, GCC takes a function that only prefetches to have no effect, and removes the calls to it.
  asm volatile("");
#endif
}

// Maps hashes to ids; the caller holds the keys.
class HashIndex {
 public:
  static constexpr std::uint32_t missing = UINT32_MAX;

  // The id for which `is_key(id)` holds, or `missing`.
  template <class IsKey>
  [[nodiscard]] std::uint32_t find(std::uint64_t hash, IsKey is_key) const {
    return slots_[slot_of(hash, is_key)].id;
  }
  // The slot of that id. A new key gets `new_id`. The reference lasts until the next call.
  template <class IsKey>
  std::uint32_t& find_or_add(std::uint64_t hash, std::size_t new_id, IsKey is_key) {
    std::uint32_t& id = slots_[slot_of(hash, is_key)].id;
    return id != missing ? id : add(hash, new_id);
  }
  // For a key that is known to be new.
  std::uint32_t& add(std::uint64_t hash, std::size_t id);

  // A batch of lookups hides its cache misses in two passes. The first prefetches the slot of each hash. The second
  // asks guess() for the id that the key most likely has, so that the caller can prefetch the key itself.
  void prefetch_slot(std::uint64_t hash) const { prefetch(&slots_[hash & mask_]); }
  [[nodiscard]] std::uint32_t guess(std::uint64_t hash) const {
    return find(hash, [](std::uint32_t) { return true; });
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t id = missing;
  };
  template <class IsKey>
  [[nodiscard]] std::size_t slot_of(std::uint64_t hash, IsKey is_key) const {
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t index = tag & mask_;; index = (index + 1) & mask_) {
      const Slot slot = slots_[index];
      if (slot.id == missing || (slot.tag == tag && is_key(slot.id))) return index;
    }
  }
  Slot& vacancy_for(std::uint32_t tag);
  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(1);
  std::size_t mask_ = 0;
  std::size_t used_ = 0;
};

// For small keys with `==` and a `hash()` member.
template <class Key>
class InternTable {
 public:
  // HashIndex::missing if it was never interned.
  [[nodiscard]] std::uint32_t find(const Key& key) const {
    return index_.find(key.hash(), [&](std::uint32_t other) { return keys_[other] == key; });
  }
  std::uint32_t intern(const Key& key) {
    const std::uint32_t id = find(key);
    return id != HashIndex::missing ? id : add(key);
  }
  // For a key that is known to be new.
  [[gnu::noinline]] std::uint32_t add(Key key) {
    keys_.push_back(key);
    return index_.add(key.hash(), keys_.size() - 1);
  }
  const Key& operator[](std::size_t id) const { return keys_[id]; }
  [[nodiscard]] std::size_t size() const { return keys_.size(); }

 private:
  std::vector<Key> keys_;
  HashIndex index_;
};

struct PairKey {
  std::uint64_t first = 0;
  std::uint64_t second = 0;

  [[nodiscard]] std::uint64_t hash() const { return hash_key(first, second); }
  bool operator==(const PairKey&) const = default;
};

// A hash of 128 bits, which can stand for the bytes until the program ends.
PairKey fingerprint_of(std::string_view bytes);

// A hot-path map from two integers to a value. References last until the next new key.
template <class Value>
class PairMap {
 public:
  template <class Make>
  Value& find_or_make(PairKey key, Make make) {
    const std::uint32_t id = keys_.find(key);
    return id != HashIndex::missing ? values_[id] : add(key, make());
  }
  Value& operator[](PairKey key) {
    return find_or_make(key, [] { return Value{}; });
  }
  [[nodiscard]] const PairKey& key_at(std::size_t id) const { return keys_[id]; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

 private:
  [[gnu::noinline]] Value& add(PairKey key, Value value) {
    keys_.add(key);
    return values_.emplace_back(std::move(value));
  }

  InternTable<PairKey> keys_;
  std::vector<Value> values_;
};

// Views of the stored text stay valid for the life of the table.
class TextTable {
 public:
  std::uint32_t intern(std::string_view text);
  std::string_view operator[](std::size_t id) const { return texts_[id]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;
  HashIndex index_;
};

}  // namespace t2s
