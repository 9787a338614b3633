// Finds names for one recorded kernel and its modules: in a vmlinux, in a saved kallsyms, or in this machine's own.
#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "elf_search.hpp"
#include "kallsyms.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"

namespace t2s::elf {

// Empty if it cannot be read.
std::string running_kernel_build_id();

class KernelSymbols {
 public:
  explicit KernelSymbols(ElfSearch& search) : search_(search) {}

  // Null if nothing trustworthy is found. The result must not outlast this object.
  std::unique_ptr<ElfBinary> find(const CodeModule& module, const RecordingMachine& machine, bool is_recording_machine);
  // Starts to read this machine's list on another thread. The kernel needs a tenth of a second to print it.
  void read_running_list_ahead();

 private:
  std::unique_ptr<ElfBinary> from_vmlinux(const ElfFile* file, const Wanted& wanted, const CodeModule& module);
  std::unique_ptr<ElfBinary> from_list(const std::string& path, const CodeModule& module);
  std::vector<std::string> lists_for(const std::string& build_id, bool is_recording_machine);
  bool running_kernel_ends_at(std::uint64_t address);
  Kallsyms* open_list(const std::string& path);

  ElfSearch& search_;
  std::map<std::string, std::optional<Kallsyms>> lists_;
  std::optional<Kallsyms> read_ahead_;
  std::future<void> reading_ahead_;  // is last, so that the thread ends before the rest does
};

}  // namespace t2s::elf
