#include "trace2speedscope/symbols/elf_files.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "build_id.hpp"
#include "elf_search.hpp"
#include "file_binary.hpp"
#include "kernel_symbols.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/this_machine.hpp"

namespace t2s {
namespace {

constexpr std::string_view vdso_path = "[vdso]";
constexpr std::string_view deleted_suffix = " (deleted)";

// The program itself may have been rebuilt since. Two machines seldom give even two files the same numbers.
bool has_these_inodes(const std::map<std::string, std::uint64_t>& inodes) {
  return std::count_if(inodes.begin(), inodes.end(), [](const auto& file) {
           return elf::is_ordinary_path(file.first) && inode_of(file.first) == file.second;
         }) >= 2;
}

bool is_this_machine(const RecordingMachine& machine) {
  if (machine.host_name.empty()) return has_these_inodes(machine.inodes);
  const MachineNames names = this_machine_names();
  if (names.host_name.empty() || machine.host_name != names.host_name || machine.os_release != names.os_release ||
      machine.architecture != names.architecture)
    return false;
  const std::string recorded = elf::checked_build_id(machine.kernel_build_id);
  const std::string running = elf::running_kernel_build_id();
  return recorded.empty() || running.empty() || elf::is_same_build(recorded, running);
}

elf::Wanted wanted_for(const CodeModule& module) {
  std::string_view path = module.path;
  remove_suffix(path, deleted_suffix);
  return {elf::checked_build_id(module.build_id), std::string(path)};
}

}  // namespace

class ElfFiles::State {
 public:
  State(const SymbolOptions& options, const Bundle& bundle, std::string trace_path, Diagnostics& diagnostics,
        Progress progress)
      : search_(options, bundle, trace_path, diagnostics, std::move(progress)), trace_path_(std::move(trace_path)) {}

  void set_machine(RecordingMachine machine) {
    machine_ = std::move(machine);
    is_recording_machine_ = is_this_machine(machine_);
    search_.set_recording_machine(is_recording_machine_);
  }
  void accept_files_by_name() { accepts_by_name_ = true; }
  [[nodiscard]] bool is_recording_machine() const { return is_recording_machine_; }

  ElfBinary* find(const CodeModule& module) {
    const auto [known, is_new] = by_module_.try_emplace({module.path, module.build_id, module.inode});
    if (!is_new) return known->second;
    if (module.kind != FrameKind::kernel) return known->second = find_user_code(module);
    return known->second = kernel_parts_.emplace_back(kernel_.find(module, machine_, is_recording_machine_)).get();
  }

  void read_kernel_symbols_ahead() {
    if (is_recording_machine_) kernel_.read_running_list_ahead();
  }

  void prefetch(std::span<const CodeModule* const> modules) {
    if (!search_.has_servers()) return;
    std::vector<elf::Wanted> binaries;
    for (const CodeModule* module : modules) {
      if (module->kind != FrameKind::kernel && module->path != vdso_path) binaries.push_back(wanted_for(*module));
    }
    search_.download(binaries, elf::Part::code);
    // Only the binary knows what its debug file is called, and that may be here.
    std::vector<elf::Wanted> lack_symbols;
    std::vector<elf::Wanted> lack_calls;
    for (const CodeModule* module : modules) {
      if (module->kind == FrameKind::kernel) continue;
      elf::Wanted wanted = wanted_for(*module);
      if (const elf::ElfFile* file = search_.find_here(wanted, elf::Part::code))
        wanted = elf::FileBinary(*file, wanted, search_).wanted();
      const bool needs_dwarf = elf::reads_dwarf && (module->shows_inlined_calls || module->wants_lines);
      (needs_dwarf ? lack_calls : lack_symbols).push_back(std::move(wanted));
    }
    search_.download(lack_calls, elf::Part::debug_info);
    search_.download(lack_symbols, elf::Part::symbol_table);
  }

 private:
  ElfBinary* find_user_code(const CodeModule& module) {
    const elf::Wanted wanted = wanted_for(module);
    const elf::ElfFile* file = module.path == vdso_path ? running_vdso(wanted) : nullptr;
    if (file == nullptr) file = wanted.build_id.empty() ? file_that_ran(module) : file_of_build(wanted);
    if (file == nullptr && wanted.build_id.empty() && accepts_by_name_) file = search_.find_by_name(wanted);
    if (file == nullptr) return nullptr;
    return &binaries_.try_emplace(file, *file, wanted, search_).first->second;
  }

  const elf::ElfFile* running_vdso(const elf::Wanted& wanted) {
    const elf::ElfFile* file = search_.open("this machine's vDSO", [] { return memory_storage(own_vdso()); });
    if (file == nullptr) return nullptr;
    const bool fits =
        wanted.build_id.empty() ? is_recording_machine_ : elf::is_same_build(file->build_id(), wanted.build_id);
    return fits ? file : nullptr;
  }

  const elf::ElfFile* file_of_build(const elf::Wanted& wanted) {
    const elf::ElfFile* file = search_.find(wanted, elf::Part::code);
    if (file == nullptr) file = search_.find(wanted, elf::Part::symbol_table);
    if (file == nullptr) search_.warn_of_other_build(wanted);
    return file;
  }

  // With no build id, the file has to be the very one that ran. A linker's new file often gets the old one's inode.
  const elf::ElfFile* file_that_ran(const CodeModule& module) {
    if (!is_recording_machine_ || !elf::is_ordinary_path(module.path)) return nullptr;
    const elf::ElfFile* file = search_.open(module.path);
    if (file == nullptr) return nullptr;
    // The trace is asked first, so that a second which ends between the two cannot make the file look newer.
    const std::optional<std::int64_t> trace_age =
        trace_path_.empty() ? std::nullopt : seconds_since_modified(trace_path_);
    const std::optional<std::int64_t> file_age = seconds_since_modified(module.path);
    const bool is_newer = trace_age && file_age && *file_age < *trace_age;
    if (!is_newer && (module.inode == 0 || module.inode == inode_of(module.path))) return file;
    search_.skip(module.path, "symbols", "it is not the file that ran, and the trace has no build id to find that by");
    return nullptr;
  }

  elf::ElfSearch search_;
  elf::KernelSymbols kernel_{search_};
  std::string trace_path_;
  RecordingMachine machine_;
  bool is_recording_machine_ = false;
  bool accepts_by_name_ = false;
  std::map<const elf::ElfFile*, elf::FileBinary> binaries_;
  std::vector<std::unique_ptr<ElfBinary>> kernel_parts_;
  std::map<std::tuple<std::string, std::string, std::uint64_t>, ElfBinary*> by_module_;
};

ElfFiles::ElfFiles(const SymbolOptions& options, const Bundle& bundle, const std::string& trace_path,
                   Diagnostics& diagnostics, Progress download_progress)
    : state_(std::make_unique<State>(options, bundle, trace_path, diagnostics, std::move(download_progress))) {}

ElfFiles::~ElfFiles() = default;

void ElfFiles::set_machine(RecordingMachine machine) { state_->set_machine(std::move(machine)); }

void ElfFiles::accept_files_by_name() { state_->accept_files_by_name(); }

bool ElfFiles::is_recording_machine() const { return state_->is_recording_machine(); }

ElfBinary* ElfFiles::find(const CodeModule& module) { return state_->find(module); }

void ElfFiles::read_kernel_symbols_ahead() { state_->read_kernel_symbols_ahead(); }

void ElfFiles::prefetch(std::span<const CodeModule* const> modules) { state_->prefetch(modules); }

}  // namespace t2s
