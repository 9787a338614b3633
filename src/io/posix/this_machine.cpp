#include "trace2speedscope/io/this_machine.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>
#endif

namespace t2s {

MachineNames this_machine_names() {
  utsname names{};
  if (::uname(&names) != 0) return {};
  return {names.nodename, names.release, names.machine};
}

std::uint64_t inode_of(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

std::string own_vdso() {
#ifdef __linux__
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(::getauxval(AT_SYSINFO_EHDR));
  // The table of sections comes last.
  if (header != nullptr)
    return {reinterpret_cast<const char*>(header),
            header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize};
#endif
  return {};
}

}  // namespace t2s
