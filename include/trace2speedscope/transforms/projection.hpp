// The one step at which frames get the names that are shown, and at which locations merge into functions, files or
// modules. No stage before it erases a fact about a frame, and none after it takes a name apart.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/transforms/readable_functions.hpp"

namespace t2s {

enum class NameStyle : std::uint8_t { short_names, full_names };

// What one frame stands for, from the finest to the coarsest.
enum class Granularity : std::uint8_t {
  line,
  function,
  name,  // for formats that have nothing but names: functions of one name merge, unless their definitions differ
  file,
  module,
};

// Gives every frame the name to show, and merges those that are then one function. A function still has a frame for
// each of its lines, if the readers were asked for those. `readable` is null in the raw view.
void project(StackSource& source, NameStyle style, const ReadableFunctions* readable);

// One frame as project() names it. `buffer` may hold its name.
Frame projected_frame(const StackSource& source, FrameId id, NameStyle style, const ReadableFunctions* readable,
                      std::string& buffer);

// The frame of the whole function.
Frame without_line(Frame frame);

// Merges projected frames further.
void aggregate(StackSource& source, Granularity granularity);

// For a transform that changes projected frames. Frames that it makes equal in name, module and source position
// merge, whatever else they differ in. `buffer` may hold a new name.
using FrameMap = std::function<Frame(FrameId id, Frame frame, std::string& buffer)>;
void map_frames(StackSource& source, const FrameMap& map);

}  // namespace t2s
