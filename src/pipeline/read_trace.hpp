// The first stage: from the bytes of one trace to its tracks.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input_formats.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"

namespace t2s {

// What a reader leaves behind.
struct TraceContent {
  StackSource source;
  // If set, the runs of the source hold stacks of addresses, which symbolize() has yet to turn into frames.
  std::optional<UnnamedStacks> unnamed;
  std::string advice_if_empty;
  std::vector<std::string> parts_read;
  CpusSeen cpus_seen;
  Nanos last_sample_end = 0;
  // The binaries of a Linux recording, of which the reader may have opened some.
  std::unique_ptr<ElfFiles> elf_files{};
};

// `file_name` is what the profile says that it came from.
TraceContent read_trace(OpenTrace& trace, const std::string& file_name, const ReadOptions& options,
                        Diagnostics& diagnostics);

}  // namespace t2s
