// Fuzz targets for perf.data and the files that come with it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::test {

std::vector<std::string> perf_data_seeds();

void read_jit_dump(std::string_view bytes);
std::vector<std::string> jit_dump_seeds();

}  // namespace t2s::test
