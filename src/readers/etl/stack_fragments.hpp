// The fragments that Windows logs its stacks in. A fragment is a list of addresses, or a key that stands for a list
// which is logged later: when the kernel evicts the key from its cache, or when the recording ends. Keys are reused, so
// a use of one means its next definition.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "trace2speedscope/base/fingerprint_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::etl {

enum class FragmentId : std::uint32_t { none };

struct Fragment {
  AddressStackId stack = AddressStackId::root;  // the root if there are no addresses, or none yet
  std::uint64_t leaf = 0;
};

class StackFragments {
 public:
  explicit StackFragments(AddressStacks& stacks) : stacks_(stacks) {}

  // `fingerprint` is fingerprint_of() the addresses, of which there is at least one.
  FragmentId add(const ByteCursor& addresses, std::size_t pointer_size, PairKey fingerprint) {
    return id_at<FragmentId>(by_fingerprint_.find_or_make(fingerprint, [&] { return queue(addresses, pointer_size); }));
  }
  // One key can be in use for a kernel half and for a user half at once.
  FragmentId use_key(std::uint64_t key, bool is_kernel_half);
  void define_key(std::uint64_t key, ByteCursor addresses, std::size_t pointer_size);
  // One fragment for the two. If either is a key with no definition yet, so is the result, until finish().
  FragmentId concatenate(FragmentId outer, FragmentId inner);
  void finish();

  // The whole stack, from whichever of the two have addresses.
  Fragment join(FragmentId outer, FragmentId inner);
  [[nodiscard]] bool has_keys() const { return !undefined_keys_.values().empty(); }
  [[nodiscard]] bool is_undefined(FragmentId id) const {
    return has_keys() && id != FragmentId::none && fragments_[index_of(id)].stack == AddressStackId::root;
  }

  void prefetch_fingerprint(PairKey fingerprint) const { by_fingerprint_.prefetch_slot(fingerprint); }
  // A batch of joins hides its cache misses in two passes, one with each of these.
  void prefetch_fragment(FragmentId id) const { prefetch(&fragments_[index_of(id)]); }
  void prefetch_join(FragmentId outer, FragmentId inner) {
    if (outer != FragmentId::none && inner != FragmentId::none) joined_.prefetch_slot(key_of_join(outer, inner));
  }

 private:
  struct Concatenation {
    FragmentId result;
    FragmentId outer;
    FragmentId inner;
  };

  // The multiplication loses nothing, so no two pairs of stacks share a key.
  [[nodiscard]] PairKey key_of_join(FragmentId outer, FragmentId inner) const {
    const std::uint64_t stacks =
        std::uint64_t{index_of(fragments_[index_of(outer)].stack)} << 32 | index_of(fragments_[index_of(inner)].stack);
    return {std::rotl((stacks + hash_seed) * 0x9E3779B97F4A7C15, 32), 0};
  }
  FragmentId append(Fragment fragment);
  std::uint32_t queue(const ByteCursor& addresses, std::size_t pointer_size);
  void add_queued();
  Fragment read_fragment(ByteCursor addresses, std::size_t pointer_size);

  AddressStacks& stacks_;
  std::vector<Fragment> fragments_{Fragment{}};
  FingerprintTable by_fingerprint_;
  PairMap<FragmentId> undefined_keys_;  // by key and half
  std::vector<Concatenation> unfinished_;
  std::vector<FragmentId> queued_;  // new ones, whose stacks are added together
  FingerprintTable joined_;         // stacks, by key_of_join()
};

}  // namespace t2s::etl
