// What the speedscope format has no place for, under one key of our own that the viewer ignores. With it, a stored
// profile answers as its trace would. A member that would be empty or false is left out.
//
//   "version"      2
//   "metric"       {"name", "role", "event"}; the unit is that of the profiles
//   "view"         "readable", if the names are not the recorder's
//   "about"        see about_json.hpp
//   "facts"        each distinct {"kind", "marker", "origin", "unnamed", "name_has_module", "file", "file_is_module",
//                  "module"}; the last is there only if the viewer's frame has the source file in place of the module
//   "frame_facts"  for each of the viewer's frames, an index into "facts"
//   "processes"    [{"pid", "name", "command_line", "frame"}]; "frame" is the root frame that stands for the process
//   "threads"      for each profile, [index of the process, tid or null, name, number of samples or null]
//   "summed"       true if all threads are one profile; "threads" then has an entry for each process instead
//   "lines"        the same samples with a frame for each source line, where the viewer's have one for each function:
//     "files"      the names of source files; the first is empty, and means the function's own
//     "locations"  three numbers for each: the viewer's frame, an index into "files", and the line
//     "stacks"     two numbers for each, which count from 1: how far back its caller's stack is, and its location
//     "profiles"   for each profile {"stacks", "weights", "gaps"}, with an entry for each run. Only an evented profile
//                  has gaps: the time since the end of the run before, or since zero.
//
// A file of `record --runs` has their number in "about". The viewer gets their sum as one profile, while "threads" and
// "lines" have an entry for each thread of each run. A process then has a "run", from 0. A thread may have a fifth
// value, its CPU time in millionths of its wall time outside waits. "process_frames" lists the root frames for
// processes.
#pragma once

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

// The viewer's frame has one "file", and shows it with the "line". That is the module, unless both are known.
inline bool shows_source_file(const Frame& frame, View view) {
  return view == View::readable && !frame.file.empty() && frame.first_line != 0 && frame.file != frame.module;
}

// Writes the key's value.
void write_speedscope_key(const MetricView& profile, const WriteOptions& options, Output& out);

}  // namespace t2s
