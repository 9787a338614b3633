// Reads the events of one chunk into the recording. docs/numbers.md says what each kind weighs.
#pragma once

#include <cstdint>

#include "chunk.hpp"
#include "recording.hpp"

namespace t2s::jfr {

// What is missing from the chunks so far.
struct Losses {
  Tally chunks;  // those that are cut or broken
  Tally events;
  std::uint64_t stacks = 0;
  std::uint64_t samples = 0;  // that the JVM lost
  std::uint64_t bytes = 0;    // likewise
};

// Throws if nothing more can be made of the chunk.
void read_events(const Chunk& chunk, Recording& recording, Losses& losses);

}  // namespace t2s::jfr
