// Open-addressing tables that hand out dense 32-bit ids in order of first use. Nothing is ever erased, and the order
// of the hashes is never visible.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

std::uint64_t hash_text(std::string_view text);

constexpr std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t mixed = (first * 0x9E3779B97F4A7C15ULL) ^ second;
  return ((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32;
}

// Maps hashes to ids; the caller holds the keys.
class HashIndex {
 public:
  // The slot of the id for which `is_key(id)` holds. A new key gets `new_id`. The reference lasts until the next call.
  template <class IsKey>
  std::uint32_t& find_or_add(std::uint64_t hash, std::size_t new_id, IsKey is_key) {
    if (used_ * 2 >= slots_.size()) grow();
    const auto tag = static_cast<std::uint32_t>(hash);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t place = tag & mask;; place = (place + 1) & mask) {
      Slot& slot = slots_[place];
      if (slot.id == vacant) {
        slot = {tag, static_cast<std::uint32_t>(new_id)};
        ++used_;
        return slot.id;
      }
      if (slot.tag == tag && is_key(slot.id)) return slot.id;
    }
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t id = vacant;
  };
  void grow();

  std::vector<Slot> slots_;
  std::size_t used_ = 0;
};

// For small keys with `==` and a `hash()` member.
template <class Key>
class InternTable {
 public:
  std::uint32_t intern(const Key& key) {
    const std::uint32_t id =
        index_.find_or_add(key.hash(), keys_.size(), [&](std::uint32_t other) { return keys_[other] == key; });
    if (id == keys_.size()) keys_.push_back(key);
    return id;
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

  [[nodiscard]] std::uint64_t hash() const { return hash_pair(first, second); }
  bool operator==(const PairKey&) const = default;
};

// A hot-path map from two integers to a value. References last until the next new key.
template <class Value>
class PairMap {
 public:
  template <class Make>
  Value& find_or_make(PairKey key, Make make) {
    const std::uint32_t id = keys_.intern(key);
    if (id == values_.size()) values_.push_back(make());
    return values_[id];
  }
  Value& operator[](PairKey key) {
    return find_or_make(key, [] { return Value{}; });
  }
  [[nodiscard]] const PairKey& key_at(std::size_t id) const { return keys_[id]; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

 private:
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
