// A folder as an input stands for the traces in it. People convert in place, so it often holds one recording in several
// forms, and only one of those may count.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

// Whether the input is a folder of traces. That of `perf record --threads` is one recording.
bool is_folder_input(const std::string& path);

// The paths of the folder's traces, in the order of their names. It warns of what it leaves out and of what may count
// twice, and throws if there is no trace, or if the output would overwrite one. Folders inside are not searched.
std::vector<std::string> traces_in_folder(const std::string& folder, Job& job);

// *.etl names the parts of an unmerged recording too, and they must not count twice. Only the reader can tell a part
// from a recording with a similar name, so whatever may be one has to wait until the others have been read.
void put_possible_parts_last(std::vector<std::string>& paths);

}  // namespace t2s
