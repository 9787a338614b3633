#include "mappings.hpp"

#include <algorithm>
#include <array>

#include "readers/perf/frame_namer.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// Each copy takes about 80 bytes. A build that starts a million programs stays below this.
constexpr std::uint64_t most_inherited_mappings = 50'000'000;

// Code in memory of these kinds was put there by the process itself.
bool is_anonymous(std::string_view path) {
  constexpr auto starts =
      std::to_array<std::string_view>({"//anon", "/dev/zero", "/anon_hugepage", "[stack", "[heap]", "/SYSV"});
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return path.starts_with(start); });
}

MappedFile::Kind kind_of_user_file(std::string_view path) {
  remove_suffix(path, " (deleted)");
  if (path.starts_with("/memfd:") || path.starts_with("[anon:")) return MappedFile::Kind::compiled;
  if (remove_suffix_any_case(path, ".dll")) return MappedFile::Kind::assembly;
  return path.starts_with('/') || path == "[vdso]" ? MappedFile::Kind::elf : MappedFile::Kind::other;
}

}  // namespace

void Mappings::add_mapping(const Record& record) {
  const CpuMode mode = cpu_mode_of(record);
  if (mode == CpuMode::guest_kernel || mode == CpuMode::guest_user) return;
  const MappingRecord mapping = read_mapping(record);
  ++version_;
  if (mode == CpuMode::kernel) return add_kernel_mapping(mapping);
  if (const std::string_view name = base_name(mapping.path); name.starts_with("jit-") && name.ends_with(".dump"))
    jit_dumps_[mapping.pid] = mapping.path;
  // No caller lies in plain memory. A JIT compiler makes its code writable for a moment, and it stays code all the
  // same.
  if (is_anonymous(mapping.path) && !mapping.is_executable) return;
  own_space(mapping.pid)
      .insert(mapping.start, mapping.size, {&file_for(mapping, false), mapping.start, mapping.file_offset});
}

void Mappings::add_kernel_mapping(const MappingRecord& mapping) {
  MappingRecord named = mapping;
  std::string_view reference = mapping.path;
  if (remove_prefix(reference, kernel_path)) {
    named.path = kernel_path;
    reference_symbol_ = reference;
    reference_address_ = mapping.file_offset;
    // A user who may not see the kernel's addresses records zeros.
    if (mapping.start == 0 && mapping.size == 0) named.size = UINT64_MAX;
  } else if (!mapping.path.starts_with('/') && !mapping.path.starts_with('[')) {
    named.path = kernel_path;  // a trampoline
  }
  kernel_.insert(named.start, named.size, {&file_for(named, true), named.start, named.file_offset});
}

//   u64 address, u32 size, u16 type, u16 flags, name
void Mappings::add_kernel_symbol(const Record& record) {
  constexpr std::uint16_t bpf_program = 1;
  constexpr std::uint16_t is_removed = 1;
  ByteCursor bytes = record.bytes();
  const std::uint64_t start = bytes.u64();
  const std::uint32_t size = bytes.u32();
  const std::uint16_t type = bytes.u16();
  if ((bytes.u16() & is_removed) != 0) return;
  ++version_;
  MappedFile& file = files_.emplace_back();
  file.id = static_cast<std::uint32_t>(files_.size());
  file.kind = MappedFile::Kind::kernel_symbol;
  file.is_kernel = true;
  file.path = type == bpf_program ? "[bpf]" : kernel_path;
  file.symbol = text_before_zero(bytes.rest());
  kernel_.insert(start, size, {&file, start, 0});
}

MappedFile& Mappings::file_for(const MappingRecord& mapping, bool is_kernel) {
  const bool has_perf_map = !is_kernel && is_anonymous(mapping.path);
  MappedFile::Kind kind = is_kernel ? MappedFile::Kind::elf : kind_of_user_file(mapping.path);
  if (has_perf_map) kind = MappedFile::Kind::compiled;
  if (mapping.is_android_jit) kind = MappedFile::Kind::other;
  const bool is_of_process = kind == MappedFile::Kind::compiled || kind == MappedFile::Kind::assembly;
  const std::int64_t owner = is_of_process ? mapping.pid : -static_cast<std::int64_t>(is_kernel);

  MappedFile*& known = files_by_identity_[{std::string(mapping.path), mapping.build_id, mapping.inode, owner}];
  if (known != nullptr) return *known;
  MappedFile& file = files_.emplace_back();
  known = &file;
  file.id = static_cast<std::uint32_t>(files_.size());
  file.kind = kind;
  file.is_kernel = is_kernel;
  file.path = mapping.path;
  if (has_perf_map) file.path = formatted("/tmp/perf-{}.map", mapping.pid);
  if (mapping.is_android_jit) file.path = "[JIT cache]";
  file.is_from_jit_dump = kind == MappedFile::Kind::elf && is_jit(file.path);
  file.owner = owner;
  file.recorded_path = mapping.path;
  file.build_id = mapping.build_id;
  file.inode = mapping.inode;
  if (const auto found = description_.embedded_files.find(mapping.path); found != description_.embedded_files.end())
    file.embedded = &found->second;
  file.embedded_symbols_are_absolute = mapping.is_android_jit;
  return file;
}

RangeMap<Mapping>& Mappings::own_space(std::int64_t pid) {
  std::shared_ptr<RangeMap<Mapping>>& space = processes_[pid];
  if (!space) {
    space = std::make_shared<RangeMap<Mapping>>();
  } else if (space.use_count() > 1) {
    copied_ranges_ += space->size();
    space = std::make_shared<RangeMap<Mapping>>(*space);
  }
  return *space;
}

void Mappings::check_size() const {
  if (copied_ranges_ > most_inherited_mappings)
    throw Error(formatted("its processes inherit more mappings than the limit of {}", most_inherited_mappings));
}

void Mappings::start_process(std::int64_t pid, std::optional<std::int64_t> parent) {
  const auto inherited = parent ? processes_.find(*parent) : processes_.end();
  std::shared_ptr<RangeMap<Mapping>> space = inherited != processes_.end() ? inherited->second : nullptr;
  processes_[pid] = std::move(space);
  jit_dumps_.erase(pid);
  ++version_;
}

SpaceView Mappings::space_of(CpuMode mode, std::int64_t pid) const {
  if (mode == CpuMode::kernel) return SpaceView(&kernel_);
  const auto found = mode == CpuMode::user ? processes_.find(pid) : processes_.end();
  return SpaceView(found != processes_.end() ? found->second.get() : nullptr);
}

const std::string* Mappings::jit_dump_of(std::int64_t pid) const {
  const auto found = jit_dumps_.find(pid);
  return found != jit_dumps_.end() ? &found->second : nullptr;
}

// A pipe gives a file's build id after its mapping, just before the first sample in it, so the id is looked up late.
CodeModule Mappings::module_of(const MappedFile& file) const {
  const Module shown = perf::module_of({.module = file.path});
  std::string_view path = file.path;
  remove_suffix(path, " (deleted)");
  CodeModule module{.name = std::string(shown.name), .kind = shown.kind, .path = std::string(path)};
  module.build_id = file.build_id;
  const auto listed = description_.build_ids.find(file.recorded_path);
  if (module.build_id.empty() && listed != description_.build_ids.end()) module.build_id = listed->second;
  module.is_elf = true;
  module.inode = file.inode;
  if (file.is_kernel) {
    module.kind = FrameKind::kernel;
    module.reference_symbol = reference_symbol_;
    module.reference_address = reference_address_;
  }
  return module;
}

ElfBinary* Mappings::binary_of(MappedFile& file) const {
  if (!file.binary) {
    const bool may_exist = elf_files_ != nullptr && file.kind == MappedFile::Kind::elf;
    file.binary = may_exist ? elf_files_->find(module_of(file)) : nullptr;
  }
  return *file.binary;
}

std::string_view Mappings::symbol_at(const Mapping& mapping, std::uint64_t address) const {
  if (mapping.file->kind == MappedFile::Kind::kernel_symbol) return mapping.file->symbol;
  ElfBinary* binary = binary_of(*mapping.file);
  const std::optional<ElfSymbol> symbol =
      binary != nullptr ? binary->symbol_at(mapping.offset_of(address)) : std::nullopt;
  return symbol ? symbol->name : embedded_symbol_at(mapping, address);
}

std::string_view embedded_symbol_at(const Mapping& mapping, std::uint64_t address) {
  const EmbeddedFile* file = mapping.file->embedded;
  if (file == nullptr) return {};
  if (!mapping.file->embedded_symbols_are_absolute)
    address = file->address_of(address, mapping.start, mapping.file_offset);
  const EmbeddedFile::Symbol* symbol = file->symbol_at(address);
  return symbol != nullptr ? std::string_view(symbol->name) : std::string_view();
}

}  // namespace t2s::perf
