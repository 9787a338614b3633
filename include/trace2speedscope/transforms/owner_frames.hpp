// Processes and threads become frames only here, and only on request.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

enum class ThreadFrames : std::uint8_t { none, leaf, root };

std::string process_frame_name(std::string_view name);

// Of the processes that have samples and a name.
std::set<std::string_view> process_names(const StackSource& source);

// With `process_roots`, each stack starts with the name of its process.
void add_owner_frames(StackSource& source, bool process_roots, ThreadFrames thread_frames);

}  // namespace t2s
