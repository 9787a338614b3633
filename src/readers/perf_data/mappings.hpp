// What lies at each address of each process and of the kernel, as of the latest record.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "description.hpp"
#include "mapping_record.hpp"
#include "range_map.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"

namespace t2s::perf {

// One source of code, however many processes mapped it.
struct MappedFile {
  enum class Kind : std::uint8_t {
    elf,            // also the kernel and its modules
    compiled,       // memory that a JIT compiler filled
    assembly,       // a .NET file with precompiled code
    kernel_symbol,  // one function that the kernel made, such as a BPF program
    other,
  };
  std::uint32_t id = 0;
  Kind kind = Kind::other;
  bool is_kernel = false;
  bool is_from_jit_dump = false;  // `perf inject --jit` makes an ELF file of each compiled function
  std::string path;               // as `perf script` prints it
  std::string symbol;             // of a kernel_symbol
  std::int64_t owner = 0;         // the pid in the names of the files that name compiled code
  std::string recorded_path;
  std::string build_id;
  std::uint64_t inode = 0;
  const EmbeddedFile* embedded = nullptr;
  bool embedded_symbols_are_absolute = false;
  std::optional<ElfBinary*> binary;  // once it has been looked for
};

struct Mapping {
  MappedFile* file = nullptr;
  std::uint64_t start = 0;
  std::uint64_t file_offset = 0;

  // As ModuleOffset counts.
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t address) const {
    return file->is_kernel ? address : address - start + file_offset;
  }
};

// A look into one address space, which lasts until the next record. Neighbours in a stack mostly share a mapping.
class SpaceView {
 public:
  explicit SpaceView(const RangeMap<Mapping>* space = nullptr) : space_(space) {}

  const Mapping* find(std::uint64_t address) {
    if (space_ != nullptr && (last_ == nullptr || !last_->holds(address))) last_ = space_->find(address);
    return last_ != nullptr ? &last_->value : nullptr;
  }

 private:
  const RangeMap<Mapping>* space_;
  const RangeMap<Mapping>::Range* last_ = nullptr;
};

class Mappings {
 public:
  // `files` may be null.
  Mappings(const Description& description, ElfFiles* files) : description_(description), elf_files_(files) {}

  // Takes a record of the types mmap and mmap2.
  void add_mapping(const Record& record);
  void add_kernel_symbol(const Record& record);
  // A new process starts with the mappings of its parent. As in perf, exec removes none: the stack of a thread that is
  // inside that call still lies in the old program.
  void start_process(std::int64_t pid, std::optional<std::int64_t> parent);
  // Throws once the copies that children have made of their parents' mappings are past a limit.
  void check_size() const;

  // This changes whenever an address may have got another meaning.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  [[nodiscard]] SpaceView space_of(CpuMode mode, std::int64_t pid) const;
  // The path of the jitdump file that a process mapped to make it known, or null.
  [[nodiscard]] const std::string* jit_dump_of(std::int64_t pid) const;

  [[nodiscard]] CodeModule module_of(const MappedFile& file) const;
  // Null if no file on this machine is known to be the one that was mapped.
  ElfBinary* binary_of(MappedFile& file) const;
  // Empty if nothing names the address. The name is still mangled.
  [[nodiscard]] std::string_view symbol_at(const Mapping& mapping, std::uint64_t address) const;

 private:
  void add_kernel_mapping(const MappingRecord& mapping);
  MappedFile& file_for(const MappingRecord& mapping, bool is_kernel);
  RangeMap<Mapping>& own_space(std::int64_t pid);

  const Description& description_;
  ElfFiles* elf_files_;
  std::deque<MappedFile> files_;
  std::map<std::tuple<std::string, std::string, std::uint64_t, std::int64_t>, MappedFile*> files_by_identity_;
  // A child shares its parent's map until either maps something.
  std::unordered_map<std::int64_t, std::shared_ptr<RangeMap<Mapping>>> processes_;
  std::uint64_t copied_ranges_ = 0;
  std::uint64_t version_ = 0;
  RangeMap<Mapping> kernel_;
  std::string reference_symbol_;
  std::uint64_t reference_address_ = 0;
  std::unordered_map<std::int64_t, std::string> jit_dumps_;
};

// The symbol that simpleperf stored for an address, or nothing.
std::string_view embedded_symbol_at(const Mapping& mapping, std::uint64_t address);

}  // namespace t2s::perf
