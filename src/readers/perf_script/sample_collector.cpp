#include "sample_collector.hpp"

#include <algorithm>

#include "event_name.hpp"
#include "preamble.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {

SampleCollector::SampleCollector(ReadContext& context, const Listing& companions)
    : context_(context),
      maps_(companions, context.diagnostics),
      namer_(context.source, maps_),
      threads_(context.source),
      weights_(context),
      waits_(context, threads_, weights_) {}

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
    weights_.read_comment(comment);
    read_preamble_line(comment, context_.source.about);
  }
  for_each_record(chunk, [&](const ParsedRecord& record) {
    if (!record.header.is_side_record() && !record.is_idle) namer_.queue(record, chunk.frames_of(record), lines);
  });
  auto next = namer_.take_queued().begin();
  for_each_record(chunk, [&](const ParsedRecord& record) {
    if (record.header.is_side_record()) return add_side_record(record.header);
    add_sample(record.header, record.is_idle ? std::nullopt : std::optional((next++)->stack));
  });
  unreadable_.add(lines_read_ + chunk.first_unreadable_number, chunk.first_unreadable, chunk.unreadable_lines);
  lines_read_ += chunk.line_count;
  readable_lines_ += chunk.records.size() + chunk.frames.size();
  cut_off_ = cut_off_ || chunk.cut_off;
}

void SampleCollector::add_side_record(const Header& header) {
  std::string_view words = header.payload;
  if (take_word(words).starts_with("PERF_RECORD_LOST")) {
    take_word(words);  // "lost"
    lost_events_ += parse_integer<std::uint32_t>(take_word(words)).value_or(1);
  } else if (header.time && *header.time < limits::magnitude) {
    // Time counts from the first sample, so a wait that began earlier counts from there.
    waits_.add_side_record(header, std::max<Nanos>(0, *header.time - origin_.value_or(*header.time)));
  }
  threads_.read_side_record(header.payload);
}

std::optional<Nanos> SampleCollector::time_of_sample(const Header& header) {
  if (!header.time) return std::nullopt;
  if (*header.time >= limits::magnitude) {
    // perf gives these samples a time near 2^64, so that they sort last.
    if (is_off_cpu_event(header.event)) return std::nullopt;
    throw Error("a sample's time is past the limit of 2^61 nanoseconds, which is 73 years");
  }
  if (!origin_) origin_ = header.time;
  return *header.time - origin_.value_or(0);
}

// An idle sample has no `stack`.
void SampleCollector::add_sample(const Header& header, std::optional<StackId> stack) {
  const std::optional<Nanos> time = time_of_sample(header);
  if (!stack) {
    ++idle_samples_;
    if (time) waits_.add_idle_sample(header, *time);
    return;
  }
  const ThreadId thread = threads_.thread_of_sample(header);
  if (time) waits_.add_sample(header, {thread, *time, *stack, header.cpu});
  weights_.add(header, {thread, MetricId{}, time, 0, *stack, header.cpu});
}

void SampleCollector::finish() {
  weights_.finish();
  waits_.finish();
  threads_.finish();

  Diagnostics& diagnostics = context_.diagnostics;
  unreadable_.report(diagnostics);
  if (cut_off_) diagnostics.damage(formatted("the text is cut off inside its last sample, at line {}", lines_read_));
  if (lost_events_ > 0) {
    diagnostics.damage(
        formatted("perf lost {}; record with a larger -m or a lower -F", format_count(lost_events_, "event")));
  }
  if (idle_samples_ > 0)
    diagnostics.warn(formatted("left out {} of the idle task", format_count(idle_samples_, "sample")));
  if (namer_.truncated_samples() > 0) {
    diagnostics.warn(formatted("{} reached the kernel's limit of 127 frames, shown by a [truncated] root",
                               format_count(namer_.truncated_samples(), "sample")));
  }
  if (namer_.saw_double_mapped_code()) {
    diagnostics.warn(
        "some .NET code has no names; run the program with DOTNET_PerfMapEnabled=1 and DOTNET_EnableWriteXorExecute=0");
  }
  context_.advice_if_empty = idle_samples_ > 0 ? "It holds only the idle task, which is not work"
                                               : "Record some with `perf record -g -- COMMAND`, then run `perf script`";
}

}  // namespace t2s::perf
