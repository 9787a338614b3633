// A set of stacks of addresses that is visited in their order, which is also their order in memory. Empty blocks are
// passed over, so that each of thousands of processes pays for its own stacks and not for all.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s {

class NodeSet {
 public:
  explicit NodeSet(std::size_t size) : blocks_(size / block_size + 1) {}

  void clear() {
    for (Block& block : blocks_) {
      if (block.used) block = {};
    }
  }

  void insert(AddressStackId node) {
    Block& block = blocks_[index_of(node) / block_size];
    block.used = true;
    block.words[index_of(node) % block_size / 64] |= std::uint64_t{1} << index_of(node) % 64;
  }

  // Adds all callers of the members and all stacks that they link to, in one pass from the highest id down. The root
  // is never a member.
  void add_callers(const AddressStacks& stacks) {
    for (std::size_t block = blocks_.size(); block-- > 0;) {
      for (std::size_t word = words_in_a_block; blocks_[block].used && word-- > 0;) {
        const std::uint64_t& bits = blocks_[block].words[word];
        for (std::size_t bit = 64; bits != 0 && bit-- > 0;) {
          if ((bits >> bit & 1) == 0) continue;
          const AddressStackId node = node_at(block, word, bit);
          insert(stacks.parent_of(node));
          if (const StackLink* link = stacks.has_links() ? stacks.link_of(node) : nullptr) {
            insert(link->origin);
            insert(link->activity);
          }
        }
      }
    }
    blocks_[0].words[0] &= ~std::uint64_t{1};
  }

  // Calls visit(first, last) for each row of members, where `last` is the id after the row.
  template <class Visit>
  void for_each_row(Visit visit) const {
    std::size_t first = 0;
    std::size_t last = 0;
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      for (std::size_t word = 0; blocks_[block].used && word < words_in_a_block; ++word) {
        // Adding the lowest bit carries through the lowest row of ones, and so clears it.
        for (std::uint64_t bits = blocks_[block].words[word]; bits != 0; bits &= bits + (bits & (~bits + 1))) {
          const auto bit = static_cast<std::size_t>(std::countr_zero(bits));
          const std::size_t start = index_of(node_at(block, word, bit));
          if (start != last) visit(std::exchange(first, start), last);
          last = start + static_cast<std::size_t>(std::countr_one(bits >> bit));
        }
      }
    }
    visit(first, last);
  }

 private:
  static constexpr std::size_t words_in_a_block = 64;
  static constexpr std::size_t block_size = words_in_a_block * 64;
  struct Block {
    bool used = false;
    std::array<std::uint64_t, words_in_a_block> words{};
  };

  static AddressStackId node_at(std::size_t block, std::size_t word, std::size_t bit) {
    return id_at<AddressStackId>(block * block_size + word * 64 + bit);
  }

  std::vector<Block> blocks_;
};

}  // namespace t2s
