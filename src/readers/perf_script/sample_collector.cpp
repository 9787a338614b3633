#include "sample_collector.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

bool is_idle(const Header& header) { return header.tid == 0 && header.pid.value_or(0) == 0; }

}  // namespace

SampleCollector::SampleCollector(ReadContext& context, const Listing& companions)
    : context_(context),
      maps_(companions, context.diagnostics),
      namer_(context.source, maps_),
      tasks_(context.source),
      weights_(context),
      waits_(context) {}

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

bool SampleCollector::keeps(const Header& header) {
  return !header.is_side_record() && !is_idle(header) && context_.keeps_cpu(header.cpu);
}

void SampleCollector::add(const Chunk& chunk, FrameLines& lines) {
  for (const std::string_view comment : chunk.comments) weights_.read_comment(comment);
  for_each_record(chunk, [&](const ParsedRecord& record) {
    if (keeps(record.header))
      namer_.queue(record, std::span(chunk.frames).subspan(record.first_frame, record.frame_count), lines);
  });
  auto next = namer_.take_queued().begin();
  for_each_record(chunk, [&](const ParsedRecord& record) {
    if (record.header.is_side_record()) return add_side_record(record.header);
    add_sample(record.header, keeps(record.header) ? std::optional((next++)->stack) : std::nullopt);
  });
  unreadable_.add(lines_read_ + chunk.first_unreadable_number, chunk.first_unreadable, chunk.unreadable_lines);
  lines_read_ += chunk.line_count;
  cut_off_ = cut_off_ || chunk.cut_off;
}

void SampleCollector::add_side_record(const Header& header) {
  tasks_.read_side_record(header.payload);
  std::string_view words = header.payload;
  const std::string_view kind = take_word(words);
  const std::string_view second_word = take_word(words);
  if (kind.starts_with("PERF_RECORD_LOST")) lost_events_ += parse_integer<std::uint32_t>(take_word(words)).value_or(1);
  if (kind.starts_with("PERF_RECORD_SWITCH") && second_word == "IN" && header.tid && header.time && origin_) {
    waits_.note_switch_in(*header.tid, *header.time - *origin_);
  }
}

void SampleCollector::add_sample(const Header& header, std::optional<StackId> stack) {
  if (!origin_) origin_ = header.time;
  const std::optional<Nanos> time = header.time ? std::optional(*header.time - origin_.value_or(0)) : std::nullopt;
  if (time && header.tid) waits_.note_running(*header.tid, *time);

  std::optional<Sample> sample;
  if (is_idle(header)) ++idle_samples_;
  if (stack) {
    sample = Sample{tasks_.thread_of(header), MetricId{}, time, 0, *stack};
    weights_.add(header, *sample);
  }
  if (time && header.event.starts_with("sched:sched_switch")) waits_.note_switch(header.payload, *time, sample);
}

void SampleCollector::finish() {
  weights_.finish();
  waits_.finish(weights_.cpu_metric());
  tasks_.finish();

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
