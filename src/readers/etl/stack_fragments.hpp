// The fragments that Windows logs its stacks in. A fragment is a list of addresses, or a key that stands for a list
// which is logged later: when the kernel evicts the key from its cache, or when the recording ends. Keys are reused, so
// a use of one means its next definition.
#pragma once

#include <cstdint>
#include <vector>

#include "fingerprint_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::etl {

enum class FragmentId : std::uint32_t { none };

struct Fragment {
  AddressStackId stack = AddressStackId::root;  // the root if there are no addresses, or none yet
  std::uint64_t leaf = 0;
};

// Whether the outermost of these addresses is the kernel's. There must be at least one.
bool ends_in_kernel(ByteCursor addresses, std::size_t pointer_size);

class StackFragments {
 public:
  explicit StackFragments(AddressStacks& stacks) : stacks_(stacks) {}

  // `fingerprint` is fingerprint_of() the addresses.
  FragmentId add(ByteCursor addresses, std::size_t pointer_size, PairKey fingerprint);
  // One key can be in use for a kernel half and for a user half at once.
  FragmentId use_key(std::uint64_t key, bool is_kernel_half);
  void define_key(std::uint64_t key, ByteCursor addresses, std::size_t pointer_size);
  // One fragment for the two. If either is a key with no definition yet, so is the result, until finish().
  FragmentId concatenate(FragmentId outer, FragmentId inner);
  void finish();

  // The whole stack, from whichever of the two have addresses.
  Fragment join(FragmentId outer, FragmentId inner);
  [[nodiscard]] bool is_undefined(FragmentId id) const {
    return id != FragmentId::none && fragments_[index_of(id)].stack == AddressStackId::root;
  }

  void prefetch_fingerprint(PairKey fingerprint) const { by_fingerprint_.prefetch_slot(fingerprint); }
  void prefetch_fragment(FragmentId id) const { prefetch(&fragments_[index_of(id)]); }

 private:
  struct Concatenation {
    FragmentId result;
    FragmentId outer;
    FragmentId inner;
  };

  FragmentId append(Fragment fragment);
  Fragment read_fragment(ByteCursor addresses, std::size_t pointer_size);

  AddressStacks& stacks_;
  std::vector<Fragment> fragments_{Fragment{}};
  FingerprintTable by_fingerprint_;
  PairMap<FragmentId> undefined_keys_;  // by key and half
  std::vector<Concatenation> unfinished_;
  PairMap<AddressStackId> joined_;  // by the outer and the inner stack
};

}  // namespace t2s::etl
