// The stacks of the readable view, without the rest of the pipeline.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "speedscope_check.hpp"
#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/names/readable_name.hpp"
#include "trace2speedscope/transforms/readable_stacks.hpp"

namespace t2s::test {

// Rewrites the source's stacks, and throws std::logic_error if the model is then not valid.
inline void make_stacks_readable(StackSource& source, const FrameFlags& kept = {}) {
  cut_inline_continuations(source);
  ReadableStacks readable = readable_stacks(source, kept);
  source.stacks = std::move(readable.stacks);
  remap_runs(source, readable.ids);
  if (const auto fault = validate(source)) throw std::logic_error(*fault);
}

// The stacks of the first metric, with short readable names.
inline Stacks stacks_by_readable_name(const StackSource& source) {
  std::vector<std::string> names(source.frames.size());
  for (std::size_t id = 0; id < names.size(); ++id) names[id] = readable_name(source.frames[id_at<FrameId>(id)]).name;
  Stacks stacks;
  std::vector<FrameId> frames;
  for (const Run& total : MetricView(source).stack_totals()) {
    source.stacks.frames_of(total.stack, frames);
    std::string stack;
    for (const FrameId frame : frames) stack.append(stack.empty() ? "" : ";").append(names[index_of(frame)]);
    stacks[stack] += total.weight;
  }
  return stacks;
}

}  // namespace t2s::test
