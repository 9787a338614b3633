#include "trace2speedscope/symbols/pdb.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "pdb_procedure.hpp"

namespace t2s {
namespace {

constexpr std::uint16_t no_stream = 0xFFFF;

// Each of these namespaces gives the offsets of the fields that we read in one kind of record.

// The debug information starts with this header. Its parts follow it, in the order in which their sizes are listed
// here.
namespace dbi_header {
constexpr std::size_t symbol_stream = 20;           // u16
constexpr std::size_t modules_size = 24;            // u32
constexpr std::size_t contributions_size = 28;      // u32
constexpr std::size_t section_map_size = 32;        // u32
constexpr std::size_t source_files_size = 36;       // u32
constexpr std::size_t type_servers_size = 40;       // u32
constexpr std::size_t edit_and_continue_size = 52;  // u32
constexpr std::size_t debug_streams_size = 48;      // u32
constexpr std::size_t machine = 58;                 // u16, which is zero in an NGEN PDB
constexpr std::size_t size = 64;
}  // namespace dbi_header

// Two names follow the fixed part, and then padding.
namespace module_entry {
constexpr std::size_t symbol_stream = 34;   // u16
constexpr std::size_t symbols_size = 36;    // u32
constexpr std::size_t old_lines_size = 40;  // u32
constexpr std::size_t lines_size = 44;      // u32
constexpr std::size_t size = 64;
constexpr std::size_t alignment = 4;
}  // namespace module_entry

namespace section_header {
constexpr std::size_t length = 8;            // u32
constexpr std::size_t start = 12;            // u32
constexpr std::size_t characteristics = 36;  // u32
constexpr std::size_t size = 40;
}  // namespace section_header

namespace section_map_entry {
constexpr std::size_t first = 4;    // where the entries start, after two counts
constexpr std::size_t length = 16;  // u32
constexpr std::size_t size = 20;
}  // namespace section_map_entry

// A symbol record has a u16 length and a u16 kind. The offsets count from the end of those.
namespace public_record {
constexpr std::uint16_t kind = 0x110E;  // S_PUB32
constexpr std::size_t flags = 0;        // u32
constexpr std::size_t offset = 4;       // u32
constexpr std::size_t section = 8;      // u16
constexpr std::size_t name = 10;
}  // namespace public_record

// The debug streams are a list of u16 stream numbers, which may be short. These are indexes in it.
constexpr std::size_t map_to_original_slot = 3;
constexpr std::size_t sections_slot = 5;
constexpr std::size_t original_sections_slot = 10;

std::string debug_stream(const MsfFile& file, const ByteCursor& list, std::size_t slot) {
  constexpr std::size_t slot_size = sizeof(std::uint16_t);
  return list.left() < (slot + 1) * slot_size ? "" : file.stream(list.at(slot * slot_size).u16());
}

// Folded functions share an address. The first name in alphabetical order stands for them all, and it is sorted last
// because holder_of() takes the last symbol that starts at or below an offset.
void sort_symbols(std::vector<Pdb::Symbol>& symbols) {
  std::sort(symbols.begin(), symbols.end(), [](const Pdb::Symbol& a, const Pdb::Symbol& b) {
    return std::tie(a.start, b.name, a.end) < std::tie(b.start, a.name, b.end);
  });
}

const Pdb::Symbol* holder_of(const std::vector<Pdb::Symbol>& symbols, std::uint32_t offset) {
  const auto after =
      std::upper_bound(symbols.begin(), symbols.end(), offset,
                       [](std::uint32_t value, const Pdb::Symbol& symbol) { return value < symbol.start; });
  return after != symbols.begin() && offset < (after - 1)->end ? &*(after - 1) : nullptr;
}

}  // namespace

Pdb::Pdb(const MsfFile& file) {
  const std::string information = file.stream(debug_information_stream);
  const ByteCursor header(information);
  ByteCursor parts = header.at(dbi_header::size);
  const auto next_part = [&](std::size_t size_field) { return parts.take(header.at(size_field).u32()); };
  const ByteCursor modules = next_part(dbi_header::modules_size);
  next_part(dbi_header::contributions_size);
  const ByteCursor section_map = next_part(dbi_header::section_map_size);
  next_part(dbi_header::source_files_size);
  next_part(dbi_header::type_servers_size);
  next_part(dbi_header::edit_and_continue_size);
  read_sections(file, next_part(dbi_header::debug_streams_size), section_map);
  is_ngen_ = header.at(dbi_header::machine).u16() == 0;

  read_modules(file, modules);
  const std::string records = file.stream(header.at(dbi_header::symbol_stream).u16());
  read_symbols(ByteCursor(records), std::nullopt);
  sort_symbols(procedures_);
  sort_symbols(publics_);
}

void Pdb::read_sections(const MsfFile& file, ByteCursor debug_streams, ByteCursor section_map) {
  const std::string map = debug_stream(file, debug_streams, map_to_original_slot);
  for (ByteCursor pairs(map); !pairs.at_end();) {
    const std::uint32_t from = pairs.u32();
    to_original_.emplace_back(from, pairs.u32());
  }
  std::sort(to_original_.begin(), to_original_.end());

  std::string headers = map.empty() ? "" : debug_stream(file, debug_streams, original_sections_slot);
  if (headers.empty()) headers = debug_stream(file, debug_streams, sections_slot);
  constexpr std::uint32_t code_or_executable = 0x20000020;
  for (ByteCursor list(headers); !list.at_end();) {
    const ByteCursor entry = list.take(section_header::size);
    const bool holds_code = (entry.at(section_header::characteristics).u32() & code_or_executable) != 0;
    sections_.push_back({entry.at(section_header::start).u32(), entry.at(section_header::length).u32(), holds_code});
  }
  if (!sections_.empty() || section_map.at_end()) return;

  // An NGEN PDB has no section headers. Its sections follow each other, each on a page boundary.
  constexpr std::uint32_t page = 0x1000;
  std::uint32_t start = page;
  for (section_map.skip(section_map_entry::first); !section_map.at_end();) {
    const std::uint32_t size = section_map.take(section_map_entry::size).at(section_map_entry::length).u32();
    sections_.push_back({start, size, true});
    start = (start + size + page - 1) & ~(page - 1);
  }
}

void Pdb::read_modules(const MsfFile& file, ByteCursor modules) {
  std::set<std::uint16_t> streams_read{no_stream};
  while (!modules.at_end()) {
    const ByteCursor entry = modules.take(module_entry::size);
    const std::string_view name = modules.c_string();
    modules.c_string();  // its object file or library
    while (modules.position() % module_entry::alignment != 0 && !modules.at_end()) modules.u8();
    const std::uint16_t stream = entry.at(module_entry::symbol_stream).u16();
    if (!streams_read.insert(stream).second) continue;
    const Module& module = modules_.emplace_back(
        Module{std::string(name), stream, entry.at(module_entry::symbols_size).u32(),
               entry.at(module_entry::old_lines_size).u32(), entry.at(module_entry::lines_size).u32()});
    if (module.lines_size > 0 && !file_) file_ = file;
    const std::string records = file.stream(stream, module.symbols_size);
    constexpr std::size_t signature_size = 4;
    if (!records.empty())
      read_symbols(ByteCursor(records).at(signature_size), static_cast<std::uint32_t>(modules_.size() - 1));
  }
}

void Pdb::read_symbols(ByteCursor records, std::optional<std::uint32_t> module) {
  while (!records.at_end()) {
    const std::size_t position = records.position();
    ByteCursor record = records.take(records.u16());
    const std::uint16_t kind = record.u16();
    if (kind == public_record::kind) {
      read_public(record);
    } else if (procedure_record::has_kind(kind)) {
      read_procedure(record, module, position);
    }
  }
}

void Pdb::read_procedure(const ByteCursor& record, std::optional<std::uint32_t> module, std::size_t position) {
  const Section* section = section_numbered(record.at(procedure_record::section).u16());
  if (section == nullptr) return;
  const std::uint32_t start = section->start + record.at(procedure_record::offset).u32();
  const std::uint32_t end = start + record.at(procedure_record::code_size).u32();
  procedures_.push_back({start, end, std::string(record.at(procedure_record::name).c_string()), module,
                         static_cast<std::uint32_t>(position)});
}

void Pdb::read_public(const ByteCursor& record) {
  constexpr std::uint32_t code_or_function = 0x3;
  const Section* section = section_numbered(record.at(public_record::section).u16());
  if (section == nullptr) return;
  // A routine that was written in assembly may have no flags.
  if ((record.at(public_record::flags).u32() & code_or_function) == 0 && !section->holds_code) return;
  const std::uint32_t start = section->start + record.at(public_record::offset).u32();
  publics_.push_back({start, section->start + section->size, std::string(record.at(public_record::name).c_string())});
}

// Sections are numbered from 1. Any other number marks an absolute value, which is no code.
const Pdb::Section* Pdb::section_numbered(std::uint16_t number) const {
  return number == 0 || number > sections_.size() ? nullptr : &sections_[number - 1U];
}

std::optional<std::uint32_t> Pdb::section_start(std::uint16_t number) const {
  const Section* section = section_numbered(number);
  return section == nullptr ? std::nullopt : std::optional(section->start);
}

std::optional<std::uint32_t> Pdb::original_offset(std::uint32_t offset) const {
  if (to_original_.empty()) return offset;
  constexpr std::uint32_t no_counterpart = 0x80000000;
  const auto after = std::upper_bound(to_original_.begin(), to_original_.end(), std::pair(offset, UINT32_MAX));
  if (after == to_original_.begin() || (after - 1)->second == 0 || (after - 1)->second >= no_counterpart)
    return std::nullopt;
  return (after - 1)->second + (offset - (after - 1)->first);
}

const Pdb::Symbol* Pdb::find(std::uint32_t offset) const {
  const std::optional<std::uint32_t> original = original_offset(offset);
  if (!original) return nullptr;
  const Symbol* procedure = holder_of(procedures_, *original);
  return procedure != nullptr ? procedure : holder_of(publics_, *original);
}

}  // namespace t2s
