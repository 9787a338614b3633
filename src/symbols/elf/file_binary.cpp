#include "file_binary.hpp"

#include <array>
#include <new>
#include <utility>

#include "build_id.hpp"
#include "elf_symbols.hpp"
#include "mini_debug_info.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::elf {

template <class Work>
bool FileBinary::attempt(const ElfFile& file, std::string_view part, Work work) const {
  try {
    work();
    return true;
  } catch (const Error& error) {
    search_.skip(file.name(), part, error.message());
  } catch (const std::bad_alloc&) {
    search_.skip(file.name(), part, "there is not enough memory");
  }
  return false;
}

FileBinary::FileBinary(const ElfFile& file, Wanted wanted, ElfSearch& search)
    : file_(file), wanted_(std::move(wanted)), search_(search) {
  // The file has the whole id, where perf may have cut or padded it.
  wanted_.build_id = checked_build_id(file.build_id());
  attempt(file, "debug link", [&] {
    const std::optional<DebugLink> link = file.debug_link();
    if (!link) return;
    wanted_.link_name = link->path;
    wanted_.link_folder = folder_of(file.name());
    wanted_.checksum = link->checksum;
  });
}

const ElfFile* FileBinary::file_with(Part part) {
  if (has(part)) return &file_;
  const ElfFile* file = search_.find(wanted_, part);
  if (file == nullptr && part != Part::debug_frame) search_.warn_of_other_build(wanted_);
  return file;
}

SymbolTable& FileBinary::symbols() {
  if (symbols_) return *symbols_;
  SymbolTable& table = symbols_.emplace();
  const ElfFile* full = file_with(Part::symbol_table);
  if (full != nullptr && !attempt(*full, "symbols", [&] { add_symbols(*full, SectionType::symbols, table); }))
    table = {};
  if (full == nullptr) {
    const auto add_packed = [&] {
      if (const std::optional<ElfFile> packed = mini_debug_info_of(file_))
        add_symbols(*packed, SectionType::symbols, table);
    };
    if (!attempt(file_, "packed symbols", add_packed)) table = {};
  }
  const bool is_whole = attempt(file_, "symbols", [&] {
    add_symbols(file_, SectionType::dynamic_symbols, table);
    table.sort();
    if (file_.has_code()) add_plt_entries(file_, table);
    table.sort();
  });
  if (!is_whole) table = {};
  return table;
}

bool FileBinary::place_kernel(std::string_view symbol, std::uint64_t recorded_address) {
  const std::optional<std::uint64_t> linked = symbols().start_of(symbol);
  if (linked) kernel_shift_ = recorded_address - *linked;
  return linked.has_value();
}

std::optional<std::uint64_t> FileBinary::address_of(std::uint64_t offset) const {
  return kernel_shift_ ? offset - *kernel_shift_ : file_.address_of(offset);
}

std::optional<ElfSymbol> FileBinary::symbol_at(std::uint64_t offset) {
  const std::optional<std::uint64_t> address = address_of(offset);
  std::optional<ElfSymbol> symbol;
  // Names that were given out point into the table, so it stays, and only its failures end.
  if (address && !symbols_are_damaged_)
    symbols_are_damaged_ = !attempt(file_, "symbols", [&] { symbol = symbols().find(*address); });
  return symbol;
}

std::string FileBinary::bytes_at(std::uint64_t offset, std::size_t most) const {
  std::string bytes;
  if (file_.has_code() && !kernel_shift_)
    attempt(file_, "code", [&] { bytes = file_.storage().bytes_at(offset, most); });
  return bytes;
}

Elf* FileBinary::elf() {
  if (!eh_frame_) {
    eh_frame_.emplace();
    constexpr std::array<std::string_view, 2> names{".eh_frame_hdr", ".eh_frame"};
    if (file_.section(names.back()) != nullptr)
      attempt(file_, "unwinding tables", [&] { *eh_frame_ = std::make_unique<DwarfImage>(file_, names); });
  }
  return *eh_frame_ ? (*eh_frame_)->elf() : nullptr;
}

Dwarf* FileBinary::dwarf() {
  if (!debug_frame_) {
    debug_frame_.emplace();
    constexpr std::array<std::string_view, 1> names{".debug_frame"};
    if (const ElfFile* file = reads_dwarf ? file_with(Part::debug_frame) : nullptr) {
      attempt(*file, "unwinding tables", [&] {
        auto image = std::make_unique<DwarfImage>(*file, names);
        if (image->dwarf() != nullptr) *debug_frame_ = std::move(image);
      });
    }
  }
  return *debug_frame_ ? (*debug_frame_)->dwarf() : nullptr;
}

const ElfFile& FileBinary::shared_debug_file(const ElfFile& file, const DebugLink& link) {
  const std::string path =
      link.path.starts_with('/') ? link.path : join_path(folder_of(resolved_path(file.name())), link.path);
  const Wanted wanted{checked_build_id(link.build_id), without_detours(path)};
  const ElfFile* shared = search_.find(wanted, Part::shared_debug_info);
  if (shared == nullptr)
    throw Error(formatted("a part of it is in {} (build id {}), which was not found", link.path, link.build_id));
  return *shared;
}

void FileBinary::open_debug_file(bool with_lines) {
  debug_info_.emplace();
  debug_info_has_lines_ = with_lines;
  debug_file_ = reads_dwarf ? file_with(Part::debug_info) : nullptr;
  if (debug_file_ == nullptr) return;
  attempt(*debug_file_, "inlined calls and lines", [&] {
    const std::optional<DebugLink> link = debug_file_->shared_debug_link();
    *debug_info_ = open_debug_info(*debug_file_, link ? &shared_debug_file(*debug_file_, *link) : nullptr, with_lines);
  });
  if (*debug_info_ && (*debug_info_)->is_split())
    search_.skip(debug_file_->name(), "inlined calls",
                 "-gsplit-dwarf has moved them to .dwo files, which are not read");
}

void FileBinary::append_calls(std::uint64_t offset, CallDetail detail, std::vector<SourceCall>& calls) {
  if (!debug_info_ || (detail.lines && !debug_info_has_lines_)) open_debug_file(detail.lines);
  const std::optional<std::uint64_t> address = address_of(offset);
  if (!*debug_info_ || !address) return;
  const std::size_t before = calls.size();
  if (!attempt(*debug_file_, "inlined calls and lines",
               [&] { (*debug_info_)->append_calls(*address, detail, calls); })) {
    calls.resize(before);
    debug_info_->reset();
  }
}

}  // namespace t2s::elf
