#include "sample_collector.hpp"

#include "payloads.hpp"
#include "preamble.hpp"
#include "readers/perf/event_name.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::perf {

SampleCollector::SampleCollector(ReadContext& context, const Listing& companions)
    : context_(context),
      maps_(companions, context.diagnostics),
      binaries_(context),
      namer_(context.source, maps_, binaries_),
      sink_(context) {}

template <class Visit>
void SampleCollector::for_each_record(const Chunk& chunk, Visit visit) const {
  for (const ParsedRecord& record : chunk.records) {
    try {
      visit(record);
    } catch (const Error& error) {
      throw Error::at_line(lines_read_ + record.line_number, error.message());
    }
  }
}

void SampleCollector::add(const Chunk& chunk, FrameLineTable& lines) {
  for (const std::string_view comment : chunk.comments) {
    if (const auto event = event_described_in(comment)) sink_.describe(*event);
    read_preamble_line(comment, context_.source.about);
    binaries_.read_comment(comment);
  }
  queued_chains_.clear();
  for_each_record(chunk, [&](const ParsedRecord& record) {
    if (record.header.is_side_record() || record.is_idle || record.has_known_stack()) return;
    queued_chains_.push_back(namer_.queue(record, chunk.frames_of(record), lines) ? record.chain : nullptr);
  });
  const std::span<const StackWalk> stacks = namer_.take_queued();
  if (!chunk.records.empty()) binaries_.note_samples();
  // A later header may end the use of binaries, and the same lines would then give another stack.
  if (!binaries_.is_active()) remember(stacks);
  auto next = stacks.begin();
  for_each_record(chunk, [&](const ParsedRecord& record) {
    const Header& header = record.header;
    if (header.is_side_record()) return read_side_record(header, sink_);
    const auto traced = is_switch_tracepoint(header.event) ? parse_traced_switch(header.payload) : std::nullopt;
    std::optional<StackId> stack;
    if (!record.is_idle) stack = record.has_known_stack() ? record.chain->stack : (next++)->stack;
    sink_.add_sample(header, stack, traced ? &*traced : nullptr);
  });
  unreadable_.add(lines_read_ + chunk.first_unreadable_number, chunk.first_unreadable, chunk.unreadable_lines);
  lines_read_ += chunk.line_count;
  readable_lines_ += chunk.records.size() + chunk.frames.size() + chunk.known_frames;
  cut_off_ = cut_off_ || chunk.cut_off;
}

void SampleCollector::remember(std::span<const StackWalk> stacks) {
  new_chains_.clear();
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    if (queued_chains_[index] != nullptr) new_chains_.emplace_back(*queued_chains_[index]).stack = stacks[index].stack;
  }
  known_.add(new_chains_);
}

void SampleCollector::finish() {
  context_.advice_if_empty = "Record some with `perf record -g -- COMMAND`, then run `perf script`";
  sink_.finish();
  Diagnostics& diagnostics = context_.diagnostics;
  unreadable_.report(diagnostics);
  if (cut_off_) diagnostics.damage(formatted("the text is cut off inside its last sample, at line {}", lines_read_));
  sink_.report(namer_.truncated_samples(), kernel_depth_limit);
  namer_.report(diagnostics);
}

}  // namespace t2s::perf
