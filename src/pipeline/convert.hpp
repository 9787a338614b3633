// From a loaded profile to a written file.
#pragma once

#include "destination.hpp"
#include "loader.hpp"

namespace t2s {

Detail detail_for(const Destination& destination, const Options& options);
// Names the profile after its content and not its file, so that equal traces give equal bytes.
std::string title_of(const StackSource& source);

// Merges what the format cannot tell apart, and warns of what it cannot say.
void adapt_to_format(StackSource& source, const OutputFormat& format, Diagnostics& diagnostics);

// Reshapes the profile and fits it to the size limit. `deliver` stores what it is given, and returns the size.
using Deliver = std::function<std::uint64_t(const Spell& spell)>;
void write_profile(Profile profile, const Destination& destination, Job& job, const Deliver& deliver);
void write_profile(Profile profile, const Destination& destination, OutputFile& file, Job& job);
void note_written(const Destination& destination, std::uint64_t size, Job& job);

}  // namespace t2s
