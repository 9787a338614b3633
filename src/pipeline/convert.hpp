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

// Reshapes the profile, fits it to the size limit, and writes and commits the file.
void write_profile(Profile profile, const Destination& destination, OutputFile& file, Job& job);
void note_written(const Destination& destination, std::uint64_t size, Job& job);

}  // namespace t2s
