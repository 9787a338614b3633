// One line for each stack: its frames from the root, divided by semicolons, then its weight as an integer.
#include "escape.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {
namespace {

StackText folded_text(const StackSource& source) {
  const auto name = [&](FrameId frame) { return folded_name(source.frames[frame].name); };
  return {source.stacks, label_frames(source.frames.size(), name), ';'};
}

}  // namespace

void write_folded(const StackSource& source, const WriteOptions& /*options*/, Output& out) {
  StackText text = folded_text(source);
  for (const Run& total : source.stack_totals()) out << text.of(total.stack) << ' ' << total.weight << '\n';
}

void write_folded_difference(const Comparison& comparison, const WriteOptions& /*options*/, Output& out) {
  StackText text = folded_text(comparison.source);
  for (const Run& total : comparison.source.stack_totals()) {
    const std::uint32_t id = index_of(total.stack);
    out << text.of(total.stack) << ' ' << comparison.old_weights[id] << ' ' << comparison.new_weights[id] << '\n';
  }
}

}  // namespace t2s
