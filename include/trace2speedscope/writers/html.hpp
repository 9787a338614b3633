// One offline page that explains itself: of a recording, or of the difference between two. docs/page.md describes it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/analysis/report.hpp"
#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/writers/check_writer.hpp"
#include "trace2speedscope/writers/function_reports.hpp"

namespace t2s {

// Lines of source text, by the file's name in the profile and the line's number.
using SourceText = std::map<std::string, std::map<std::uint32_t, std::string>>;

struct Page {
  std::string title;
  std::string application;
  std::string exporter;
  // One for each view and metric; the page opens with the first. Each is canonical and projected, has its waits set
  // apart, and has its runs summed in slices.
  std::vector<StackSource> profiles;
  // The length that the runs were summed in.
  Nanos finest_slice = 0;
  // The length that the page shows, which is a multiple of that. Zero leaves time out.
  Nanos slice_length = 0;
  std::vector<Pause> pauses;
  // Their names are in `request_names`.
  std::vector<Request> requests;
  std::vector<std::string> request_names;
  std::optional<Report> report;
  SourceText source_text;
  bool opens_inverted = false;
  // The metric that --no-waits has left without waits. The others keep theirs behind the switch.
  std::string metric_without_waits;
  // The script is compressed too, which saves some room and keeps it from being read.
  bool packs_script = false;
  // For a size that has no room for the script: a table of that many functions takes the place of all views.
  std::optional<std::size_t> only_rows;
  // What the page lacks, and why.
  std::vector<std::string> remarks;
};

// Whether the track is that of a twin which set_waits_apart() has made.
inline bool holds_waits(const StackSource& source, const Track& track) {
  return index_of(track.thread) >= source.threads.size() / 2;
}
// The thread whose track it is, and not its twin.
inline std::size_t thread_behind(const StackSource& source, const Track& track) {
  return index_of(track.thread) % (source.threads.size() / 2);
}

void write_page(const Page& page, Output& out);

// `picture` has the stacks to draw, and `warnings` what standard error has said.
void write_diff_page(const DiffReport& report, const Comparison& picture, const std::string& title,
                     const std::vector<std::string>& warnings, Output& out);
// `picture` has the sums of the runs.
void write_check_page(const CheckReport& report, const Comparison& picture, Output& out);

}  // namespace t2s
