// The table of writers, and where and how an output is written.
#pragma once

#include <functional>
#include <string>

#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

struct OutputFormat {
  // What a format can tell apart.
  enum class Shows : std::uint8_t { timelines, threads, sums };
  enum class Viewer : std::uint8_t { none, speedscope, browser };
  // What becomes of source lines: `hidden` ones are stored where the viewer does not look.
  enum class Lines : std::uint8_t { none, hidden, shown };

  std::string_view name;
  std::string_view ending;
  // Null for the page, which holds more than one profile.
  void (*write)(const MetricView& profile, const WriteOptions& options, Output& out);
  void (*write_difference)(const Comparison& comparison, const WriteOptions& options, Output& out) = nullptr;
  Shows shows;
  // How to look at such a file; {} is its path.
  std::string_view how_to_open;
  // The most frames in a stack that its viewers can take.
  std::uint32_t deepest = UINT32_MAX;
  Viewer viewer = Viewer::none;
  UsualView usual_view = UsualView::raw;
  Lines lines = Lines::none;
  bool has_own_keys = false;
  // Whether it can list samples in order without their times.
  bool has_sample_lists = false;
  // Whether its timeline shows requests, collections and the like.
  bool has_events = false;
  // Whether it shows the findings of `report`.
  bool has_findings = false;
  // Whether it has room for a title and notes.
  bool has_about = true;
  bool has_modules = true;
  bool has_fractions = true;
  bool has_units = true;
  bool always_gzipped = false;

  [[nodiscard]] bool is_page() const { return write == nullptr; }
};

enum class Packing : std::uint8_t { none, gzip, zip };

struct Destination {
  std::string path;
  const OutputFormat* format = nullptr;
  Packing packing = Packing::none;
};

// Throws a usage error if there is no name to be had, or if it is that of an input or of any recording.
// `stem` replaces the input's name.
Destination choose_destination(const Options& options, const std::string& stem = {});

std::string how_to_open(const Destination& destination);

using WriteContent = std::function<void(Output& out)>;

// Packs what `write_content` writes as the destination asks, and hands the result to `take`.
void emit(const Destination& destination, unsigned jobs, const WriteContent& write_content,
          std::function<void(std::string_view)> take);
void print_report(Job& job, const WriteContent& write_content);
// Writes and commits the file, and returns its size.
std::uint64_t write_file(OutputFile& file, const Destination& destination, Job& job, const WriteContent& write_content);

}  // namespace t2s
