#include "pdb_module.hpp"

#include <algorithm>

namespace t2s {
namespace {

// A subsection is u32 kind, size | content, padded to four bytes.
enum class Subsection : std::uint32_t {  // NOLINT(performance-enum-size): any number may stand in a file
  lines = 0xF2,
  files = 0xF4,
  inlined_starts = 0xF6,
  imports = 0xF7,
  exports = 0xF8,
};

// These numbers tell a debugger how to step through code that the compiler added.
bool is_real_line(std::uint32_t number) { return number != 0xFEEFEE && number != 0xF00F00; }

}  // namespace

PdbModule::PdbModule(const Pdb& pdb, const MsfFile& file, const Pdb::Module& module)
    : symbols_(file.stream(module.stream)) {
  const std::uint64_t lines_offset = std::uint64_t{module.symbols_size} + module.old_lines_size;
  for (ByteCursor rest = ByteCursor(symbols_).at(lines_offset).take(module.lines_size); !rest.at_end();) {
    const auto kind = static_cast<Subsection>(rest.u32());
    ByteCursor content = rest.take(rest.u32());
    rest.skip(std::min(rest.left(), (4 - rest.position() % 4) % 4));
    switch (kind) {
      case Subsection::lines: read_table(pdb, content); break;
      case Subsection::files: files_ = content.rest(); break;
      case Subsection::inlined_starts: read_inlined_starts(content); break;
      case Subsection::imports: read_imports(content); break;
      case Subsection::exports:
        while (!content.at_end()) {
          const std::uint32_t local_id = content.u32();
          exports_[local_id] = content.u32();
        }
        break;
    }
  }
  std::stable_sort(tables_.begin(), tables_.end(), [](const Table& a, const Table& b) { return a.start < b.start; });
  symbols_.resize(module.symbols_size);
  number_folded_procedures();
}

// u32 offset | u16 section, flags | u32 size of the code, and then a block for each source file:
//   u32 file, count of rows, size of the block | rows of u32 offset, u32 with the line in its low 24 bits | columns
void PdbModule::read_table(const Pdb& pdb, ByteCursor table) {
  constexpr std::size_t block_header_size = 12;
  const std::uint32_t offset = table.u32();
  const std::optional<std::uint32_t> section = pdb.section_start(table.u16());
  if (!section) return;
  Table read{.start = *section + offset};
  read.end = read.start + table.skip(2).u32();
  while (!table.at_end()) {
    const std::uint32_t file = table.u32();
    const std::uint32_t count = table.u32();
    const std::uint32_t block_size = table.u32();
    if (block_size < block_header_size) table.fail("a block of lines has an impossible size");
    ByteCursor rows = table.take(block_size - block_header_size);
    for (std::uint32_t row = 0; row < count; ++row) {
      const std::uint32_t start = read.start + rows.u32();
      const std::uint32_t line = rows.u32() & 0xFFFFFF;
      read.rows.push_back({start, {file, is_real_line(line) ? line : 0}});
    }
  }
  std::stable_sort(read.rows.begin(), read.rows.end(), [](const Row& a, const Row& b) { return a.offset < b.offset; });
  if (!read.rows.empty()) tables_.push_back(std::move(read));
}

// u32 form, and then entries of u32 function, file, line. In form 1 each also has a u32 count of further files, and
// those.
void PdbModule::read_inlined_starts(ByteCursor entries) {
  const bool has_further_files = entries.u32() == 1;
  while (!entries.at_end()) {
    const std::uint32_t function = entries.u32();
    inlined_starts_.try_emplace(function, Line{.file = entries.u32(), .number = entries.u32()});
    if (has_further_files) entries.skip(std::uint64_t{entries.u32()} * sizeof(std::uint32_t));
  }
}

// For each module: u32 name, count | u32 ids
void PdbModule::read_imports(ByteCursor modules) {
  while (!modules.at_end()) {
    const std::uint32_t name = modules.u32();
    std::vector<Import>& ids = imports_.emplace_back();
    for (std::uint32_t left = modules.u32(); left > 0; --left) ids.push_back({name, modules.u32()});
  }
}

// The linker folds procedures whose code is the same. Each keeps its table, and only their order tells whose that is.
void PdbModule::number_folded_procedures() {
  constexpr std::size_t signature_size = 4;
  std::map<std::pair<std::uint16_t, std::uint32_t>, std::size_t> count_at;
  for (ByteCursor records = ByteCursor(symbols_).at(std::min(signature_size, symbols_.size())); !records.at_end();) {
    const auto position = static_cast<std::uint32_t>(records.position());
    ByteCursor record = records.take(records.u16());
    if (!procedure_record::has_kind(record.u16())) continue;
    std::size_t& count =
        count_at[{record.at(procedure_record::section).u16(), record.at(procedure_record::offset).u32()}];
    if (count > 0) folded_before_[position] = count;
    ++count;
  }
}

const PdbModule::Table* PdbModule::table_at(const Pdb::Symbol& procedure, std::uint32_t offset) const {
  const auto after =
      std::partition_point(tables_.begin(), tables_.end(), [&](const Table& table) { return table.start <= offset; });
  if (after == tables_.begin()) return nullptr;
  auto table = std::partition_point(tables_.begin(), after,
                                    [&](const Table& other) { return other.start < (after - 1)->start; });
  const auto folded = folded_before_.find(procedure.record);
  if (folded != folded_before_.end() && static_cast<std::ptrdiff_t>(folded->second) < after - table)
    table += static_cast<std::ptrdiff_t>(folded->second);
  return offset < table->end ? &*table : nullptr;
}

std::optional<PdbModule::Line> PdbModule::start_of(const Pdb::Symbol& procedure) const {
  const Table* const table = table_at(procedure, procedure.start);
  if (table == nullptr) return std::nullopt;
  const auto first = std::partition_point(table->rows.begin(), table->rows.end(),
                                          [&](const Row& row) { return row.offset < procedure.start; });
  return first == table->rows.end() ? std::nullopt : std::optional(first->line);
}

std::optional<PdbModule::Line> PdbModule::line_at(const Pdb::Symbol& procedure, std::uint32_t offset) const {
  const Table* const table = table_at(procedure, offset);
  if (table == nullptr) return std::nullopt;
  // Of several rows at one offset, only the last has any code. Code before the first row counts for that row.
  const auto next = std::partition_point(table->rows.begin() + 1, table->rows.end(),
                                         [&](const Row& row) { return row.offset <= offset; });
  return (next - 1)->line;
}

std::optional<PdbModule::Line> PdbModule::start_of_inlined(std::uint32_t function) const {
  const auto found = inlined_starts_.find(function);
  return found == inlined_starts_.end() ? std::nullopt : std::optional(found->second);
}

// A file's number is the offset of its entry, which has the name and then a checksum.
std::uint32_t PdbModule::name_of_file(std::uint32_t file) const { return ByteCursor(files_).at(file).u32(); }

const InlineSites& PdbModule::sites_of(const Pdb::Symbol& procedure) {
  return sites_.try_emplace(procedure.record, ByteCursor(symbols_).at(procedure.record)).first->second;
}

// An imported id has its top bit set, then 11 bits for the module in our list, and 20 for the id in that module's.
std::optional<PdbModule::Import> PdbModule::import_of(std::uint32_t function) const {
  const std::size_t module = function >> 20 & 0x7FF;
  const std::size_t id = function & 0xFFFFF;
  if (function >> 31 == 0 || module >= imports_.size() || id >= imports_[module].size()) return std::nullopt;
  return imports_[module][id];
}

std::optional<std::uint32_t> PdbModule::exported_as(std::uint32_t local_id) const {
  const auto found = exports_.find(local_id);
  return found == exports_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace t2s
