// Reads the files of one recording as one stream of events.
#include <algorithm>
#include <array>

#include "event_merger.hpp"
#include "parts.hpp"
#include "recording.hpp"
#include "trace2speedscope/base/fill_ahead.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/readers/etl_reader.hpp"

namespace t2s {
namespace {

// Empty for a time that no recording can have.
std::string format_file_time(std::uint64_t file_time) {
  constexpr std::uint64_t seconds_from_1601_to_1970 = 11'644'473'600;
  const std::uint64_t seconds = file_time / etl::file_time_per_second;
  return seconds > seconds_from_1601_to_1970 ? format_date(seconds - seconds_from_1601_to_1970) : "";
}

// One thread unpacks, decodes and merges, while this one fills the tables.
void record_all(etl::EventMerger& merger, etl::Recording& recording, unsigned jobs) {
  // The tables are filled in bursts, which this many batches even out.
  std::array<etl::EventBatch, 16> batches;
  fill_ahead(
      jobs, batches.size(), [&](std::size_t index) { return merger.refill(batches[index]); },
      [&](std::size_t index) { recording.read(batches[index].events); });
}

}  // namespace

void read_etl(Bundle& bundle, ReadContext& context) {
  std::vector<etl::EtlFile> files = etl::open_parts(bundle, context);
  const auto began_earlier = [](const etl::EtlFile& a, const etl::EtlFile& b) {
    return a.header().origin_ticks < b.header().origin_ticks;
  };
  const etl::FileHeader& first = std::min_element(files.begin(), files.end(), began_earlier)->header();
  context.source.about.recorder = first.windows_version.empty() ? "ETW" : "ETW on Windows " + first.windows_version;
  context.source.about.date = format_file_time(first.start_time);

  etl::Recording recording(context, TickClock(first.origin_ticks, first.ticks_per_second));
  const Needs& needs = context.options.needs;
  const bool reads_sources = needs.readable || needs.latency || needs.events;
  etl::EventMerger events(files, reads_sources ? etl::Recording::wants_with_sources : etl::Recording::wants);
  const auto has_loss = [](const etl::EtlFile& file) {
    return file.header().events_lost + file.header().buffers_lost > 0;
  };
  if (std::any_of(files.begin(), files.end(), has_loss)) recording.note_loss();
  record_all(events, recording, context.options.jobs);
  for (const etl::EtlFile& file : files) file.report(files.size() > 1 ? file.name() + ": " : "", context.diagnostics);
  recording.finish(events.event_count());
}

}  // namespace t2s
