// Fuzz targets for pprof.
#include "targets.hpp"

namespace t2s::test {

std::vector<FuzzTarget> pprof_fuzz_targets() { return {}; }

}  // namespace t2s::test
