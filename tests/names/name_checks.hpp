#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "support/catch.hpp"
#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::test {

inline ReadableName readable(std::string_view name, FrameKind kind = FrameKind::plain,
                             std::string_view signature = {}) {
  return readable_name({name, signature, {}, kind});
}

// Each pair is a raw name and its readable name. The raw name is tried with its kind, and as a format without kinds
// would give it. The readable name must then stay as it is.
inline void check_names(FrameKind kind, std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
  for (const auto& [raw, expected] : pairs) {
    CAPTURE(raw);
    for (const FrameKind tried : {kind, FrameKind::plain}) {
      CHECK(readable(raw, tried).name == expected);
      CHECK(readable(expected, tried).name == expected);
    }
  }
}

}  // namespace t2s::test
