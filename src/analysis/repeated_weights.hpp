// The inclusive weight of the application's weightier functions in each repetition of both sides of a comparison.
//
// A function is known by its name alone, so one that moved to another file or module is the same on both sides. One
// that only the old side has is taken for one that only the new side has, if they have the same caller and either a
// like weight or the same place in the source.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "trace2speedscope/views/comparison.hpp"

namespace t2s {

// The old side's, and the new side's.
template <class Value>
using Sides = std::array<Value, 2>;

class RepeatedWeights {
 public:
  struct Function {
    // Of the new side, where it has the function: the frame with most of its weight.
    FrameId frame = FrameId::invalid;
    FrameId old_frame = FrameId::invalid;  // only if it was renamed
    Sides<std::vector<double>> weights{};  // by repetition
    // These two are means of the repetitions. Self weight is all that is in no other function of this list.
    Sides<double> inclusive{};
    Sides<double> self{};
    std::uint32_t depth = 0;  // of its heaviest call
    // Only one side has it, and on the other its caller has its weight: it was inlined, or split out.
    bool traded_with_caller = false;
  };

  RepeatedWeights(const Comparison& sides, Sides<std::uint32_t> repetitions);

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] const Sides<std::vector<double>>& totals() const { return totals_; }
  // The side whose application has no symbols, while the other's has. There are then no functions.
  [[nodiscard]] std::optional<std::size_t> side_without_names() const { return side_without_names_; }
  // What one sample weighs, on the side where that is more.
  [[nodiscard]] double sample_weight() const { return sample_weight_; }

  // By function: whether it is a caller or a callee of this one, for half of the lighter one's weight or
  // half of its own change.
  [[nodiscard]] std::vector<bool> nested_with(std::size_t function) const;
  // For each function that both sides have outside this one, by what fraction the total grew if that function costs as
  // much as before. New work shrinks the shares of all the others alike, while work that only changed its place leaves
  // most of them as they were.
  struct Witness {
    double growth;
    double weight;  // they add up to 1
  };
  [[nodiscard]] std::vector<Witness> witnesses_outside(std::size_t function) const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  [[nodiscard]] std::optional<std::size_t> find_side_without_names(const std::vector<bool>& is_own) const;
  void choose_frames();
  void link_stacks();
  void keep_weightier_functions();
  void pair_renamed_functions();
  void mark_traded_functions();
  void renumber(const std::vector<std::uint32_t>& new_indexes, std::vector<Function> functions);
  void weigh_repetitions();
  void weigh_one_sample();
  [[nodiscard]] std::uint32_t function_at(StackId stack) const {
    return stack == StackId::root ? none : function_of_frame_[index_of(stacks_[stack].frame)];
  }
  [[nodiscard]] StackId entry_above(StackId entry) const { return entries_[index_of(stacks_[entry].parent)]; }
  [[nodiscard]] std::uint32_t common_caller_of(std::size_t function) const;
  [[nodiscard]] std::vector<bool> stacks_through(std::size_t function) const;

  const Comparison& sides_;
  const StackTable& stacks_;
  Sides<std::uint32_t> repetitions_;
  // By stack id, for the mean repetition: the weight that ends in each stack, and that passes through it.
  Sides<std::vector<double>> ending_;
  Sides<std::vector<double>> passing_;
  std::vector<std::uint32_t> function_of_frame_;
  // By stack id. An entry is a node whose function is not among its callers, so recursion counts once.
  std::vector<StackId> entries_;           // the innermost entry, or the root
  std::vector<std::uint32_t> innermost_;   // the innermost function
  std::vector<StackId> heaviest_entries_;  // by function
  std::vector<Function> functions_;
  Sides<std::vector<double>> totals_;
  double sample_weight_ = 1;
  std::optional<std::size_t> side_without_names_;
};

}  // namespace t2s
