// What every reader is given, and what it leaves behind. Each format has a test of its first bytes, and a reader. A
// reader throws when nothing can be made of the input; otherwise it keeps what it could read and reports the rest as
// damage.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/symbols/symbolize.hpp"

namespace t2s {

class ElfFiles;

struct ReadOptions {
  Needs needs;
  std::set<std::uint32_t> cpus;  // empty keeps all
  unsigned jobs = 1;
  // For a reader that needs a Linux recording's binaries while it reads. It is null where only the reader is tested.
  ElfFiles* elf_files = nullptr;
};

struct ReadContext {
  ReadContext(ReadOptions read_options, Diagnostics& sink)
      : options(std::move(read_options)), diagnostics(sink), tracks(source, options.needs.detail, options.cpus) {}
  ReadContext(const ReadContext&) = delete;
  ReadContext& operator=(const ReadContext&) = delete;

  ReadOptions options;
  Diagnostics& diagnostics;
  StackSource source;
  TrackBuilder tracks;
  // Set by readers whose runs hold stacks of addresses.
  std::optional<UnnamedStacks> unnamed;
  // For a trace with no samples: what it holds instead, and how to record one that has some.
  std::string advice_if_empty;

  // The names of the files beside the trace that the reader took in as parts of the same recording.
  std::vector<std::string> parts_read;
};

}  // namespace t2s
