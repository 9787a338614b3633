// One recording can lie in several ETL files, one for each session that ran. Until it merges them, PerfView keeps X.etl
// with X.kernel.etl and others beside it, and Visual Studio puts several in one archive.
#pragma once

#include <vector>

#include "etl_file.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::etl {

// The bundle's own file first, and then the companions that belong to its recording, which are also listed in
// `context.parts_read`. Throws if an archive holds more than one recording.
std::vector<EtlFile> open_parts(Bundle& bundle, ReadContext& context);

}  // namespace t2s::etl
