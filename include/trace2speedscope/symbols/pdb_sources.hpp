// The inlined calls and source lines of native code, from a Windows PDB. A module's lines, a procedure's inlined calls
// and the tables of names are each read when an address first needs them.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "trace2speedscope/symbols/pdb.hpp"

namespace t2s {

struct PdbPosition {
  std::string_view file{};
  std::uint32_t line = 0;  // 0 if it is not known
};

struct PdbCall {
  std::string_view name;  // with its namespaces and types
  PdbPosition start;      // of the function
  // Where the function is at this address: at the call of the next one, or for the last at the instruction itself.
  PdbPosition point;
};

class PdbSources {
 public:
  explicit PdbSources(const Pdb& pdb);
  ~PdbSources();

  // The procedure that holds the offset, and then each call that was inlined there, the innermost last. Empty if the
  // PDB has no lines for it. The views last as long as this object does. Throws when it first meets a damaged part,
  // which from then on counts as missing.
  std::vector<PdbCall> calls_at(std::uint32_t offset);

 private:
  class Parts;
  const Pdb& pdb_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace t2s
