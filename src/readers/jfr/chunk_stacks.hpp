// From the stacks and classes of a chunk to those of the model. Each is converted once.
#pragma once

#include <string>
#include <vector>

#include "constants.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::jfr {

class ChunkStacks {
 public:
  ChunkStacks(ReadContext& context, const Chunk& chunk, Constants& constants)
      : source_(context.source), keeps_lines_(context.options.needs.lines), chunk_(chunk), constants_(constants) {}

  StackId stack_of(const Record& event);
  // The event's stack, and as its leaf the class that was allocated or thrown.
  StackId stack_with_class(const Record& event);

  // The events whose stack was recorded, but is not in the chunk.
  [[nodiscard]] std::uint64_t missing() const { return missing_; }

 private:
  StackId convert(const Record& trace);
  FrameId frame_of(const Record& entry);
  FrameId function_of(const Record& entry);

  StackSource& source_;
  bool keeps_lines_;
  const Chunk& chunk_;
  Constants& constants_;
  PairMap<StackId> stacks_;
  PairMap<FrameId> classes_;
  PairMap<FrameId> functions_;
  PairMap<FrameId> locations_;
  PairMap<std::uint8_t> is_inlined_;  // by the key of a frame's type
  std::vector<FrameId> frames_;
  std::uint64_t missing_ = 0;
};

}  // namespace t2s::jfr
