#include "trace2speedscope/io/this_machine.hpp"

namespace t2s {

MachineNames this_machine_names() { return {}; }

std::uint64_t inode_of(const std::string& /*path*/) { return 0; }

std::string own_vdso() { return {}; }

}  // namespace t2s
