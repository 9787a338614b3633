// What tells whether a Linux recording was made here.
#pragma once

#include <cstdint>
#include <string>

namespace t2s {

// As uname gives them. All are empty on Windows.
struct MachineNames {
  std::string host_name;
  std::string os_release;
  std::string architecture;
};
MachineNames this_machine_names();

// 0 if it is not known.
std::uint64_t inode_of(const std::string& path);

// The ELF file that Linux maps into every process. Empty on other systems.
std::string own_vdso();

}  // namespace t2s
