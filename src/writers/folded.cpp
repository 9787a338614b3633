#include "trace2speedscope/writers/folded.hpp"

#include "escape.hpp"
#include "parallel_write.hpp"
#include "stack_text.hpp"

namespace t2s {
namespace {

template <class WriteCounts>
void write_lines(const MetricView& profile, const WriteOptions& options, Output& out, WriteCounts write_counts) {
  const std::vector<std::string> names =
      label_frames(profile.frames.size(), [&](FrameId frame) { return folded_name(profile.frames[frame].name); });
  const std::vector<Run> totals = profile.stack_totals();
  const auto write_part = [&](std::size_t first, std::size_t last, Output& part) {
    const auto runs = std::span(totals).subspan(first, last - first);
    StackText text(profile.stacks, runs, names, ';');
    for (const Run& total : runs) {
      write_counts(total, part << text.next() << ' ');
      part << '\n';
    }
  };
  write_in_parallel(totals.size(), options.jobs, write_part, out);
}

}  // namespace

void write_folded(const MetricView& profile, const WriteOptions& options, Output& out) {
  write_lines(profile, options, out, [](const Run& total, Output& line) { line << total.weight; });
}

void write_folded_difference(const Comparison& comparison, const WriteOptions& options, Output& out) {
  write_lines(MetricView(comparison.source), options, out, [&](const Run& total, Output& line) {
    line << comparison.old_weights[index_of(total.stack)] << ' ' << comparison.new_weights[index_of(total.stack)];
  });
}

}  // namespace t2s
