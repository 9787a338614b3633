// The output formats. Each takes a canonical source with one metric and final names, and only spells it.
#pragma once

#include <string>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/views/comparison.hpp"

namespace t2s {

struct WriteOptions {
  bool all_threads = false;
  std::string title;
  std::string exporter;
  // What was given up to fit a size. It goes wherever the format lets a reader see it.
  std::string remark;
  // Where the time axis begins.
  Nanos origin = 0;
  unsigned jobs = 1;
};

void write_speedscope(const StackSource& source, const WriteOptions& options, Output& out);
void write_chromium(const StackSource& source, const WriteOptions& options, Output& out);
void write_folded(const StackSource& source, const WriteOptions& options, Output& out);
// Not yet compressed.
void write_pprof(const StackSource& source, const WriteOptions& options, Output& out);
void write_svg(const StackSource& source, const WriteOptions& options, Output& out);
void write_html(const StackSource& source, const WriteOptions& options, Output& out);
void write_dot(const StackSource& source, const WriteOptions& options, Output& out);

// Two counts on each line, the old one first.
void write_folded_difference(const Comparison& comparison, const WriteOptions& options, Output& out);
// Widths follow the new profile, and colours the change.
void write_svg_difference(const Comparison& comparison, const WriteOptions& options, Output& out);

}  // namespace t2s
