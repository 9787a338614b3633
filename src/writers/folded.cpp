// One line for each stack: its frames from the root, divided by semicolons, then its weight as an integer.
#include "escape.hpp"
#include "pieces.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {
namespace {

template <class WriteCounts>
void write_lines(const StackSource& source, const WriteOptions& options, Output& out, WriteCounts write_counts) {
  const std::vector<std::string> names =
      label_frames(source.frames.size(), [&](FrameId frame) { return folded_name(source.frames[frame].name); });
  const std::vector<Run> totals = source.stack_totals();
  const auto spell = [&](std::size_t first, std::size_t last, Output& piece) {
    StackText text(source.stacks, names, ';');
    for (const Run& total : std::span(totals).subspan(first, last - first)) {
      write_counts(total, piece << text.of(total.stack) << ' ');
      piece << '\n';
    }
  };
  write_in_pieces(totals.size(), options.jobs, spell, out);
}

}  // namespace

void write_folded(const StackSource& source, const WriteOptions& options, Output& out) {
  write_lines(source, options, out, [](const Run& total, Output& line) { line << total.weight; });
}

void write_folded_difference(const Comparison& comparison, const WriteOptions& options, Output& out) {
  write_lines(comparison.source, options, out, [&](const Run& total, Output& line) {
    line << comparison.old_weights[index_of(total.stack)] << ' ' << comparison.new_weights[index_of(total.stack)];
  });
}

}  // namespace t2s
