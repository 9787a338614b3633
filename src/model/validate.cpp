#include "trace2speedscope/model/validate.hpp"

#include <cstdio>
#include <cstdlib>

#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

std::optional<std::string_view> fault_of_run(const StackSource& source, const Track& track, const Run& run,
                                             const Run* previous) {
  if (run.stack == StackId::root || index_of(run.stack) >= source.stacks.size()) return "has no stack";
  if (run.weight < 0) return "has a negative weight";
  const bool on_timeline = source.is_timeline(track);
  if (run.duration != (on_timeline ? run.weight : 0)) return "has a duration that does not fit its weight";
  if (!track.timed) return std::nullopt;
  if (run.start < 0) return "starts before the trace";
  if (previous == nullptr) return std::nullopt;
  if (run.start < previous->end()) return "starts before the one before it ends";
  if (on_timeline && run.duration == 0 && previous->duration == 0 && run.start == previous->start) {
    return "is a second sample of zero length at one instant";
  }
  return std::nullopt;
}

std::optional<std::string_view> fault_of_frame(const Frame& frame) {
  if ((frame.kind == FrameKind::marker) != (frame.marker != Marker::none))
    return "is a marker by only one of its facts";
  const bool starts_with_module = frame.name.starts_with(frame.module) && frame.name.size() > frame.module.size();
  if (frame.name_has_module && !starts_with_module) return "does not start with its module";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> validate(const StackSource& source) {
  for (std::size_t id = 1; id < source.stacks.size(); ++id) {
    const StackNode& node = source.stacks[id_at<StackId>(id)];
    if (index_of(node.parent) >= id) return formatted("stack {} comes before its parent", id);
    if (index_of(node.frame) >= source.frames.size()) return formatted("stack {} has no frame", id);
  }
  for (std::size_t id = 0; id < source.frames.size(); ++id) {
    if (const auto fault = fault_of_frame(source.frames[id_at<FrameId>(id)]))
      return formatted("frame {} {}", id, *fault);
  }
  for (const Thread& thread : source.threads) {
    if (index_of(thread.process) >= source.processes.size()) return "a thread has no process";
  }
  if (!source.events.is_sound(source.threads.size())) return "an event has no thread, no name or an impossible time";
  for (const Track& track : source.tracks) {
    if (index_of(track.thread) >= source.threads.size()) return "a track has no thread";
    if (index_of(track.metric) >= source.metrics.size()) return "a track has no metric";
    const Run* previous = nullptr;
    for (const Run& run : track.runs) {
      if (const auto fault = fault_of_run(source, track, run, previous)) {
        return formatted("the run at {} ns of thread {} {}", run.start, index_of(track.thread), *fault);
      }
      previous = &run;
    }
  }
  return std::nullopt;
}

void validate_after([[maybe_unused]] std::string_view stage, [[maybe_unused]] const StackSource& source) {
#ifdef T2S_VALIDATE
  // No handler may take a fault of ours for bad input, so this does not throw.
  if (const auto fault = validate(source)) {
    std::fputs(formatted("after {}: {}\n", stage, *fault).c_str(), stderr);
    std::abort();
  }
#endif
}

}  // namespace t2s
