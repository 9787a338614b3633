#include "speedscope_lines.hpp"

#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "escape.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

// What tells functions apart once they are projected.
auto function_identity(const Frame& frame) {
  return std::tuple(frame.name, frame.module, frame.file, frame.first_line, frame.column);
}

void write_line_locations(const FrameTable& locations, const FrameTable& functions, Output& out) {
  std::map<decltype(function_identity({})), std::size_t> function_indexes;
  for (std::size_t id = 0; id < functions.size(); ++id)
    function_indexes.emplace(function_identity(functions[id_at<FrameId>(id)]), id);
  TextTable files;
  files.intern({});
  out << R"("locations":[)";
  for (std::size_t id = 0; id < locations.size(); ++id) {
    const Frame frame = locations[id_at<FrameId>(id)];
    out << (id == 0 ? "" : ",") << function_indexes.at(function_identity(frame)) << ',' << files.intern(frame.line_file)
        << ',' << frame.line;
  }
  out << R"(],"files":[)";
  for (std::uint32_t id = 0; id < files.size(); ++id) out << (id == 0 ? "" : ",") << json_string(files[id]);
  out << ']';
}

void write_line_stacks(const StackTable& stacks, Output& out) {
  out << R"("stacks":[)";
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    const StackNode& node = stacks[id_at<StackId>(id)];
    out << (id == 1 ? "" : ",") << id - index_of(node.parent) << ',' << index_of(node.frame);
  }
  out << ']';
}

template <class WriteValue>
void write_for_each_run(const std::vector<Run>& runs, Output& out, WriteValue write_value) {
  std::string_view separator;
  for (const Run& run : runs) {
    if (run.weight == 0) continue;
    out << std::exchange(separator, ",");
    write_value(run);
  }
}

void write_line_runs(const std::vector<Run>& runs, const Metric& metric, bool is_timeline, Output& out) {
  out << R"({"stacks":[)";
  write_for_each_run(runs, out, [&](const Run& run) { out << index_of(run.stack); });
  out << R"(],"weights":[)";
  write_for_each_run(runs, out, [&](const Run& run) { out << format_decimal(run.weight, metric.decimals); });
  if (is_timeline) {
    Nanos last_end = 0;
    out << R"(],"gaps":[)";
    write_for_each_run(runs, out, [&](const Run& run) { out << run.start - std::exchange(last_end, run.end()); });
  }
  out << "]}";
}

}  // namespace

void write_speedscope_lines(const MetricView& lines, const FrameTable& functions, bool all_threads, Output& out) {
  out << '{';
  write_line_locations(lines.frames, functions, out);
  out << ",\n";
  write_line_stacks(lines.stacks, out);
  out << R"(,"profiles":[)";
  if (all_threads) {
    write_line_runs(lines.stack_totals(), lines.metric, false, out);
  } else {
    std::string_view separator = "\n";
    for (const Track& track : lines.tracks) {
      if (track.weight() == 0) continue;
      out << std::exchange(separator, ",\n");
      write_line_runs(track.runs, lines.metric, lines.source.is_timeline(track), out);
    }
  }
  out << "]}";
}

}  // namespace t2s
