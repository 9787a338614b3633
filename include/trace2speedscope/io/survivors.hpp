// The descendants of a command that outlive it, such as build servers, and work that has to go on for their sake.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace t2s {

// Whether a descendant of the command still runs that was started with that text in its environment. Only Linux tells.
// The command is a child with shared streams, and so leads a session. No process outside that session is looked into.
bool any_descendant_inherited(std::int64_t command_pid, std::string_view text);

// Does the work in a copy of this process that has none of its files, its terminal or its folder, and does not end with
// it. Returns the copy's pid, or nothing if none could be made. Call it only while this process has one thread.
std::optional<std::int64_t> run_in_background(const std::function<void()>& work);

}  // namespace t2s
