// Takes parsed chunks in the order of the file, and builds the model.
#pragma once

#include "chunk_parser.hpp"
#include "event_weights.hpp"
#include "stack_namer.hpp"
#include "thread_reader.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "waits.hpp"

namespace t2s::perf {

class SampleCollector {
 public:
  SampleCollector(ReadContext& context, const Listing& companions);

  void add(const Chunk& chunk, FrameLineTable& lines);
  void refuse_if_mostly_unreadable() const { unreadable_.refuse_if_most(readable_lines_, "perf"); }
  void finish();
  [[nodiscard]] std::uint64_t lines_read() const { return lines_read_; }

 private:
  void add_side_record(const Header& header);
  template <class Visit>
  void for_each_record(const Chunk& chunk, Visit visit) const;
  std::optional<Nanos> time_of_sample(const Header& header);
  void add_sample(const Header& header, std::optional<StackId> stack);

  ReadContext& context_;
  JitMaps maps_;
  StackNamer namer_;
  ThreadReader threads_;
  EventWeights weights_;
  Waits waits_;
  std::optional<Nanos> origin_;
  std::uint64_t lines_read_ = 0;
  std::uint64_t readable_lines_ = 0;
  UnreadableLines unreadable_;
  std::uint64_t idle_samples_ = 0;
  std::uint64_t lost_events_ = 0;
  bool cut_off_ = false;
};

}  // namespace t2s::perf
