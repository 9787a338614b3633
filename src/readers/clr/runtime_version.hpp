#pragma once

#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::clr {

// ".NET 10.0.12", from the payload of the runtime information event.
std::string read_runtime_version(ByteCursor payload);

}  // namespace t2s::clr
