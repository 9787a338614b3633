// Fuzz targets for the formats in JSON other than speedscope.
#include "targets.hpp"

namespace t2s::test {

std::vector<FuzzTarget> json_fuzz_targets() { return {}; }

}  // namespace t2s::test
