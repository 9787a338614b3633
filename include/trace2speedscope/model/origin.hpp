// Whose code a frame is. Pictures colour by it, and the my-code preset keeps the application's.
#pragma once

#include "trace2speedscope/model/frame_table.hpp"

namespace t2s {

enum class Origin : std::uint8_t {
  application,
  dotnet_library,
  runtime,
  native_library,
  kernel,
  group,
  other,
  standard_library,  // of any language but .NET's
  package,           // installed by a package manager
};

// A guess from the frame's kind, and from well-known modules, raw names and folders.
Origin origin_of(const Frame& frame);

}  // namespace t2s
