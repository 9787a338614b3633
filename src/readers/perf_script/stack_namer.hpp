// From a sample's frame lines to a stack of the model.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary_lines.hpp"
#include "chunk_parser.hpp"
#include "readers/perf/jit_maps.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::perf {

class StackNamer {
 public:
  StackNamer(StackSource& source, JitMaps& maps, BinaryLines& binaries)
      : source_(source), maps_(maps), binaries_(binaries), namer_(source.frames) {}

  // Queue the samples of a chunk, and then take their stacks in that order. This returns whether the same lines will
  // always give the same stack, and nothing has to be counted for them.
  bool queue(const ParsedRecord& record, std::span<const LineId> frames, FrameLineTable& lines);
  std::span<const StackWalk> take_queued() { return queued_.extend(source_.stacks); }

  [[nodiscard]] std::uint64_t truncated_samples() const { return truncated_samples_; }
  void report(Diagnostics& diagnostics) const { namer_.report(diagnostics); }

 private:
  bool is_truncated(const ParsedRecord& record, std::span<const LineId> frames, const FrameLineTable& lines);
  void add_frames(FrameId& cached, FrameLine line, const Header& header);
  std::size_t add_from_binary(std::span<const LineId> frames, const FrameLineTable& lines);

  StackSource& source_;
  JitMaps& maps_;
  BinaryLines& binaries_;
  FrameNamer namer_;
  StackBatch queued_;
  // Some lines stand for several frames, or for one that depends on the sample. These are kept by text and context.
  TextTable special_keys_;
  std::vector<std::vector<FrameId>> special_frames_;
  std::string key_;
  bool used_maps_ = false;  // for the sample being queued
  std::uint64_t truncated_samples_ = 0;
};

}  // namespace t2s::perf
