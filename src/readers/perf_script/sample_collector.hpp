// Takes parsed chunks in the order of the file, and builds the model.
#pragma once

#include "chunk_parser.hpp"
#include "readers/perf/sample_sink.hpp"
#include "stack_namer.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s::perf {

class SampleCollector {
 public:
  SampleCollector(ReadContext& context, const Listing& companions);

  void add(const Chunk& chunk, FrameLineTable& lines);
  void refuse_if_mostly_unreadable() const { unreadable_.refuse_if_most(readable_lines_, "perf"); }
  void finish();
  KnownStacks& known_stacks() { return known_; }
  [[nodiscard]] std::uint64_t lines_read() const { return lines_read_; }

 private:
  template <class Visit>
  void for_each_record(const Chunk& chunk, Visit visit) const;
  void remember(std::span<const StackWalk> stacks);

  ReadContext& context_;
  JitMaps maps_;
  BinaryLines binaries_;
  StackNamer namer_;
  SampleSink sink_;
  KnownStacks known_;
  std::vector<const ChainText*> queued_chains_;
  std::vector<ChainText> new_chains_;
  std::uint64_t lines_read_ = 0;
  std::uint64_t readable_lines_ = 0;
  UnreadableLines unreadable_;
  bool cut_off_ = false;
};

}  // namespace t2s::perf
