// From a profile's locations to frames. One location is a function and the calls that were inlined into it.
#pragma once

#include <span>
#include <vector>

#include "tables.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::pprof {

// The frames of one location, as a range of Locations::frames that starts with the outermost.
struct Chain {
  std::size_t first = 0;
  std::uint32_t size = 0;
  // Whether the profile's drop_frames matches here. The chain has then lost the call that matched and those inside it,
  // unless that is its outermost.
  enum class Dropped : std::uint8_t { nothing, callees, all } dropped = Dropped::nothing;
};

struct Locations {
  std::vector<Chain> chains;  // in the order of Tables::locations
  std::vector<FrameId> frames;

  [[nodiscard]] std::span<const FrameId> frames_of(const Chain& chain) const {
    return std::span(frames).subspan(chain.first, chain.size);
  }
};

// Addresses are named here and not in symbolize(), since drop_frames has to see their names.
Locations name_locations(const Tables& tables, Budget& budget, ReadContext& context);

}  // namespace t2s::pprof
