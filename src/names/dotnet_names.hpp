// Readable names of .NET methods, from the notations of the runtime's events, of NGen's symbols and of Mono.
#pragma once

#include <string_view>

#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::names {

// A guess, for formats that do not say what kind of code a frame is.
bool looks_like_dotnet(std::string_view name);

// The signature may be given apart or end the name. `is_managed` says that the frame is known to be .NET code.
ReadableName readable_dotnet_name(std::string_view name, std::string_view signature, bool is_managed);

bool is_dotnet_state_machine_step(std::string_view name);

}  // namespace t2s::names
