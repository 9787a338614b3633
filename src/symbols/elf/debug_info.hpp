// Inlined calls and source lines, from DWARF.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "elf_file.hpp"

namespace t2s::elf {

class DebugInfo {
 public:
  virtual ~DebugInfo() = default;

  // As ElfBinary's, but it throws if the DWARF is damaged.
  virtual void append_calls(std::uint64_t address, CallDetail detail, std::vector<SourceCall>& calls) = 0;
  // Whether some units have their functions in .dwo files, and only their lines here.
  [[nodiscard]] virtual bool is_split() const = 0;
};

// `shared` is the file that dwz moved common entries to, or null. Without `with_lines`, files and lines are not read.
// The result is null in a build that reads no DWARF.
std::unique_ptr<DebugInfo> open_debug_info(const ElfFile& file, const ElfFile* shared, bool with_lines);

}  // namespace t2s::elf
