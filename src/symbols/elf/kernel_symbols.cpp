#include "kernel_symbols.hpp"

#include <utility>

#include "build_id.hpp"
#include "file_binary.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/threads.hpp"
#include "trace2speedscope/io/build_id.hpp"

namespace t2s::elf {
namespace {

constexpr std::string_view running_list = "/proc/kallsyms";
constexpr std::size_t largest_list = 256 * limits::mebibyte;

class ListedKernel : public ElfBinary {
 public:
  ListedKernel(SymbolTable& table, std::uint64_t shift) : table_(table), shift_(shift) {}

  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const override { return offset - shift_; }
  std::optional<ElfSymbol> symbol_at(std::uint64_t offset) override { return table_.find(offset - shift_); }

 private:
  SymbolTable& table_;
  std::uint64_t shift_;
};

bool is_kernel_itself(const CodeModule& module) {
  return module.name.starts_with("kernel.kallsyms") || module.name.starts_with("vmlinux");
}

std::string build_id_in_file(const std::string& notes) {
  try {
    if (path_kind(notes) != PathKind::file) return {};
    return build_id_digits(build_id_in_notes(read_whole_file(notes, limits::mebibyte)));
  } catch (const Error&) {
    return {};  // A container may forbid it, and then there is no evidence.
  }
}

bool is_running_module(const CodeModule& module) {
  const std::string name = kernel_module_name(module.name);
  const std::string wanted = checked_build_id(module.build_id);
  return wanted.empty() ||
         is_same_build(wanted, build_id_in_file(formatted("/sys/module/{}/notes/.note.gnu.build-id", name)));
}

}  // namespace

std::string running_kernel_build_id() { return build_id_in_file("/sys/kernel/notes"); }

std::unique_ptr<ElfBinary> KernelSymbols::find(const CodeModule& module, const RecordingMachine& machine,
                                               bool is_recording_machine) {
  const bool has_own_id = is_kernel_itself(module) && !module.build_id.empty();
  const std::string build_id = checked_build_id(has_own_id ? module.build_id : machine.kernel_build_id);
  const Wanted vmlinux{build_id, formatted("/boot/vmlinux-{}", machine.os_release), "vmlinux",
                       formatted("/lib/modules/{}/build", Wanted{{}, machine.os_release}.file_name())};
  // Without the kernel's release, the same machine may have been booted into another kernel since.
  if (is_recording_machine && machine.os_release.empty())
    is_recording_machine = running_kernel_ends_at(machine.end_of_kernel);
  std::unique_ptr<ElfBinary> found;
  if (is_kernel_itself(module)) found = from_vmlinux(search_.find_here(vmlinux, Part::symbol_table), vmlinux, module);
  for (const std::string& path : lists_for(build_id, is_recording_machine)) {
    if (!found) found = from_list(path, module);
  }
  if (found || !is_kernel_itself(module)) return found;
  found = from_vmlinux(search_.find(vmlinux, Part::symbol_table), vmlinux, module);
  if (!found) search_.warn_of_other_build(vmlinux);
  return found;
}

// Versions of perf differ in which of these symbols they end the kernel's mapping at.
bool KernelSymbols::running_kernel_ends_at(std::uint64_t address) {
  Kallsyms* list = address != 0 ? open_list(std::string(running_list)) : nullptr;
  return list != nullptr &&
         (list->kernel().start_of("_etext") == address || list->kernel().start_of("_edata") == address);
}

std::unique_ptr<ElfBinary> KernelSymbols::from_vmlinux(const ElfFile* file, const Wanted& wanted,
                                                       const CodeModule& module) {
  if (file == nullptr || module.reference_address == 0) return nullptr;
  auto binary = std::make_unique<FileBinary>(*file, wanted, search_);
  return binary->place_kernel(module.reference_symbol, module.reference_address) ? std::move(binary) : nullptr;
}

// A list holds no build id. One is believed if it is filed under the id, if the user named it or its folder, or if it
// is that of the same kernel running here. That one comes before a filed one, which may be of an earlier boot.
std::vector<std::string> KernelSymbols::lists_for(const std::string& build_id, bool is_recording_machine) {
  constexpr std::size_t head_size = limits::kibibyte;
  std::vector<std::string> paths;
  for (const std::string& named : search_.named_folders()) {
    paths.push_back(join_path(named, "kallsyms"));
    try {
      if (path_kind(named) == PathKind::file && Kallsyms::looks_like(open_storage(named)->bytes_at(0, head_size)))
        paths.push_back(named);
    } catch (const Error& error) {
      search_.skip(named, "symbols", error.message());
    }
  }
  const std::string running = running_kernel_build_id();
  if (build_id.empty() || running.empty() ? is_recording_machine : is_same_build(build_id, running))
    paths.emplace_back(running_list);
  if (build_id.empty()) return paths;
  for (const std::string& folder : search_.all_folders()) {
    paths.push_back(formatted("{}/[kernel.kallsyms]/{}/kallsyms", folder, build_id));
    paths.push_back(formatted("{}/.build-id/{}/{}/kallsyms", folder, build_id.substr(0, 2), build_id.substr(2)));
  }
  return paths;
}

void KernelSymbols::read_running_list_ahead() {
  if (reading_ahead_.valid() || lists_.contains(std::string(running_list))) return;
  reading_ahead_ = try_start_thread([this] {
    try {
      read_ahead_.emplace(read_whole_file(std::string(running_list), largest_list));
    } catch (const Error&) {
      return;  // open_list() tries again, and says what is wrong.
    }
  });
}

Kallsyms* KernelSymbols::open_list(const std::string& path) {
  const auto [known, is_new] = lists_.try_emplace(path);
  if (path == running_list && reading_ahead_.valid()) {
    reading_ahead_.get();
    known->second = std::move(read_ahead_);
  }
  try {
    if (is_new && !known->second && path_kind(path) == PathKind::file)
      known->second.emplace(read_whole_file(path, largest_list));
  } catch (const Error& error) {
    search_.skip(path, "symbols", error.message());
  }
  return known->second ? &*known->second : nullptr;
}

std::unique_ptr<ElfBinary> KernelSymbols::from_list(const std::string& path, const CodeModule& module) {
  Kallsyms* list = open_list(path);
  if (list == nullptr) return nullptr;
  // A recorder that may not see the kernel's addresses writes 0. Then the list has to be taken as it is.
  std::uint64_t shift = 0;
  if (module.reference_address != 0) {
    constexpr std::uint64_t page = 4096;
    const std::optional<std::uint64_t> listed = list->kernel().start_of(module.reference_symbol);
    if (!listed || (module.reference_address - *listed) % page != 0) {
      search_.skip(path, "symbols", formatted("it is of another kernel, going by {}", module.reference_symbol));
      return nullptr;
    }
    shift = module.reference_address - *listed;
  }
  if (is_kernel_itself(module)) return std::make_unique<ListedKernel>(list->kernel(), shift);
  // Modules do not move with the kernel, so a list of another boot says nothing of them.
  SymbolTable* table = shift == 0 ? list->module(kernel_module_name(module.name)) : nullptr;
  if (table == nullptr || (path == running_list && !is_running_module(module))) return nullptr;
  return std::make_unique<ListedKernel>(*table, 0);
}

}  // namespace t2s::elf
