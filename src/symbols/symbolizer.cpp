#include "trace2speedscope/symbols/symbolizer.hpp"

#include "trace2speedscope/base/format.hpp"

namespace t2s {

void CodeModule::set_pdb(const PdbIdentity& identity) {
  pdb = identity;
  build_id = formatted("{}{:X}", identity.guid, identity.age);
}

}  // namespace t2s
