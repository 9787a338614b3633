// One small trace of each kind that uses most of its format. They seed the fuzzers, and are what tests cut and damage.
#pragma once

#include <string>

#include "etl_builder.hpp"

namespace t2s::test {

std::string nettrace_specimen(NettraceLayout layout = {});
// Two processes, as `dotnet-trace collect-linux` writes them.
std::string kernel_nettrace_specimen(bool compressed_headers = true);
std::string etl_specimen(EtlLayout layout = {});
std::string perf_specimen();
std::string folded_specimen();
std::string speedscope_specimen();
std::string pdb_specimen();

}  // namespace t2s::test
