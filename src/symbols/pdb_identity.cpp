#include "trace2speedscope/symbols/pdb_identity.hpp"

#include "trace2speedscope/base/format.hpp"

namespace t2s {

std::string read_guid(ByteCursor& bytes) {
  std::string guid = formatted("{:08X}", bytes.u32());
  for (int word = 0; word < 2; ++word) guid += formatted("{:04X}", bytes.u16());
  for (int byte = 0; byte < 8; ++byte) guid += formatted("{:02X}", bytes.u8());
  return guid;
}

}  // namespace t2s
