// What the tests of perf text share.
#pragma once

#include <string>
#include <string_view>

#include "trace2speedscope/base/format.hpp"

namespace t2s::test {

// This follows a header, and gives its sample the stack app!main;app!leaf.
inline const std::string call_chain =
    "\n\t            1100 leaf+0x1 (/opt/app)\n\t            1200 main+0x2 (/opt/app)\n\n";

// A sample whose stack is the one function app!NAME.
inline std::string perf_sample(std::string_view header, std::string_view function) {
  return formatted("{}\n\t            1100 {} (/opt/app)\n\n", header, function);
}

}  // namespace t2s::test
