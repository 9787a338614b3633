// One line for each stack: its frames from the root, divided by semicolons, then its weight as an integer.
#include "escape.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {

void write_folded(const StackSource& source, const WriteOptions& /*options*/, Output& out) {
  const auto name = [&](FrameId frame) { return folded_name(source.frames[frame].name); };
  StackText text(source.stacks, label_frames(source.frames.size(), name), ';');
  for (const Run& total : source.stack_totals()) out << text.of(total.stack) << ' ' << total.weight << '\n';
}

}  // namespace t2s
