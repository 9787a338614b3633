// Fuzz targets for Java Flight Recorder files.
#include "targets.hpp"

namespace t2s::test {

std::vector<FuzzTarget> jfr_fuzz_targets() { return {}; }

}  // namespace t2s::test
