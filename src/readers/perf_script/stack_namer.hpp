// From a sample's frame lines to a stack of the model.
#pragma once

#include <span>

#include "chunk_parser.hpp"
#include "jit_maps.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::perf {

class StackNamer {
 public:
  StackNamer(StackSource& source, JitMaps& maps) : source_(source), maps_(maps) {}

  // Queue the samples of a chunk, and then take their stacks in that order.
  void queue(const ParsedRecord& record, std::span<const FrameUse> frames, FrameLines& lines);
  std::span<const StackWalk> take_queued() { return queued_.extend(source_.stacks); }

  [[nodiscard]] std::uint64_t truncated_samples() const { return truncated_samples_; }
  // Whether .NET code went unnamed because of the way the runtime maps it.
  [[nodiscard]] bool saw_double_mapped_code() const { return saw_double_mapped_code_; }

 private:
  bool is_truncated(const ParsedRecord& record, std::span<const FrameUse> frames, const FrameLines& lines);
  void add_frames(FrameId& cached, const FrameLine& line, const Header& header);
  FrameId frame_of(std::string_view symbol, const FrameLine& line);

  StackSource& source_;
  JitMaps& maps_;
  StackBatch queued_;
  // What was costly to work out for an inlined or unknown frame, by its text and context.
  TextTable special_keys_;
  std::vector<FrameId> special_frames_;
  std::string key_;
  std::uint64_t truncated_samples_ = 0;
  bool saw_double_mapped_code_ = false;
};

}  // namespace t2s::perf
