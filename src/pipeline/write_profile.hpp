// From a loaded profile to a written file.
#pragma once

#include <functional>

#include "destination.hpp"
#include "loader.hpp"
#include "needs.hpp"

namespace t2s {

// The busiest processes; empty if none has a name.
std::string name_applications(const StackSource& source);
// Unless the user gave one, a profile is named after its processes.
std::string title_of(const StackSource& source);

void warn_of_deep_stacks(std::uint64_t samples, const OutputFormat& format, Diagnostics& diagnostics);

// Merges what the format cannot tell apart, and warns of what it cannot say.
void adapt_to_format(StackSource& source, const OutputFormat& format, Diagnostics& diagnostics);

// Reshapes the profile and fits it to the size limit. `deliver` packs and stores what it is given, and returns the
// size.
using Deliver = std::function<std::uint64_t(const Destination& destination, const WriteContent& write_content)>;
void write_profile(Profile profile, const Destination& destination, Job& job, const Deliver& deliver);
void write_profile(Profile profile, const Destination& destination, OutputFile& file, Job& job);

void note_written(const Destination& destination, std::uint64_t size, Job& job);

}  // namespace t2s
