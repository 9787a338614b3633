// The functions of a code map with the times left out, for a reader that names each address as it meets it. Where
// ranges overlap, the one with the latest time wins. A JIT map has no times, and uses the numbers of its lines for
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s {

class CodeSnapshot {
 public:
  // Sorts the map, which must outlive this object and get no more code.
  CodeSnapshot(CodeMap& code, ProcessId process);

  [[nodiscard]] std::optional<Frame> function_at(std::uint64_t address) const;

 private:
  // A segment lasts up to the start of the next one.
  struct Segment {
    std::uint64_t start;
    const CodeRange* owner;  // null for a gap
  };

  const CodeMap& code_;
  const AddressSpace& space_;
  std::vector<Segment> segments_;
};

}  // namespace t2s
