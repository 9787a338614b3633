// The parts of a perf.data file around its records. See perf.data-file-format.txt in the kernel's
// tools/perf/Documentation. A file is: header | the events' ids | the events | records | features.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perf_attributes.hpp"

namespace t2s::record {

struct BuildIdEntry {
  std::string path;
  std::string id;
  bool is_kernel = false;
};

// All that comes before the records. Until their size is known the header says 0, as perf's own does, which tells a
// reader that the recorder was killed.
std::string perf_file_start(const std::vector<PerfEvent>& events, std::optional<std::uint64_t> records_size);

// All that comes after them, from `offset` on. Nothing of the environment is in it.
std::string perf_file_end(std::uint64_t offset, const std::vector<PerfEvent>& events, const LinuxMachine& machine,
                          const std::vector<BuildIdEntry>& build_ids, const std::vector<std::string>& command_line);

}  // namespace t2s::record
