// The record of a procedure in a PDB, and the calls that were inlined into it. See cvinfo.h in microsoft/microsoft-pdb.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s {

// A symbol record has a u16 length and a u16 kind. The offsets count from the end of those.
namespace procedure_record {
// These are S_LPROC32 and S_GPROC32, and the same two with _ID.
constexpr bool has_kind(std::uint16_t kind) {
  return kind == 0x110F || kind == 0x1110 || kind == 0x1146 || kind == 0x1147;
}
constexpr std::size_t last_record = 4;  // u32, the position in the stream of the record that ends it
constexpr std::size_t code_size = 12;   // u32
constexpr std::size_t offset = 28;      // u32
constexpr std::size_t section = 32;     // u16
constexpr std::size_t name = 35;
}  // namespace procedure_record

class InlineSites {
 public:
  // A stretch of code that belongs to one line of an inlined function, or to a call inlined at that line.
  struct Range {
    // From the start of the procedure.
    std::uint32_t start = 0;
    std::uint32_t end = 0;
    std::uint32_t site = 0;
    std::uint32_t function = 0;  // an id
    // The line counts from the function's first, and the file is the function's own unless one is given.
    std::int64_t line_delta = 0;
    std::optional<std::uint32_t> file{};
  };

  // `records` start with the procedure's own, and their position is that in the module's stream.
  explicit InlineSites(ByteCursor records);

  // The outermost first.
  [[nodiscard]] std::vector<const Range*> ranges_at(std::uint32_t offset) const;

 private:
  // For each site, the ranges of the calls directly inside it, sorted. Site 0 is the procedure.
  std::vector<std::vector<Range>> inside_{1};
};

}  // namespace t2s
