#include "trace2speedscope/symbols/symbolizer.hpp"

#include "symbol_store.hpp"

namespace t2s {

void CodeModule::set_pdb(const PdbIdentity& identity) {
  pdb = identity;
  build_id = store_key(identity);
}

}  // namespace t2s
