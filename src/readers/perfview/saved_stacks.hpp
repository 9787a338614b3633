// What PerfView's XML and JSON both come down to: stacks of names, and samples. The file does not say what its metric
// is, and only all of its frames show that, so nothing is given to the model before the end.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/model/stack_table.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::perfview {

struct SavedSample {
  static constexpr std::int64_t one = 1'000'000;

  std::optional<Nanos> time;
  std::int64_t millionths = one;  // of its metric; if that is in milliseconds, these are nanoseconds
  std::uint32_t count = 1;
  StackId stack = StackId::root;

  // Takes Time, Metric or Count, and ignores any other field. Throws if the value is no number that it can have.
  void set(std::string_view field, std::string_view value);
};

struct SavedStacks {
  TextTable names;
  StackTable stacks;  // whose frames are indexes of `names`
  std::vector<SavedSample> samples;

  FrameId name(std::string_view text);
  // `frames` start with the leaf.
  StackId stack_of(std::span<const FrameId> frames);
};

// `damage` is what ended the file early. It is an error if no sample came before it.
void add_to_model(const SavedStacks& saved, const std::optional<std::string>& damage, ReadContext& context);

}  // namespace t2s::perfview
