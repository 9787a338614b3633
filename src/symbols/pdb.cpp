#include "trace2speedscope/symbols/pdb.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace t2s {
namespace {

constexpr std::size_t debug_information_stream = 3;
constexpr std::uint16_t no_stream = 0xFFFF;

// Places in the list of debug streams.
constexpr std::size_t map_to_original_slot = 3;
constexpr std::size_t sections_slot = 5;
constexpr std::size_t original_sections_slot = 10;

constexpr std::uint16_t public_record = 0x110E;

bool is_procedure_record(std::uint16_t kind) {
  return kind == 0x110F || kind == 0x1110 || kind == 0x1146 || kind == 0x1147;
}

std::string debug_stream(const MsfFile& file, const ByteCursor& list, std::size_t slot) {
  return list.left() < 2 * slot + 2 ? "" : file.stream(list.at(2 * slot).u16());
}

// Folded functions share an address. The first name in alphabetical order stands for them all.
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
  ByteCursor parts = header.at(64);
  const auto next_part = [&](std::size_t size_field) { return parts.take(header.at(size_field).u32()); };
  const ByteCursor modules = next_part(24);
  next_part(28);
  const ByteCursor section_map = next_part(32);
  // The last two parts come in the other order than their sizes.
  for (const std::size_t size_field : {36U, 40U, 52U}) next_part(size_field);
  read_sections(file, next_part(48), section_map);
  is_ngen_ = header.at(58).u16() == 0;

  read_modules(file, modules);
  const std::string records = file.stream(header.at(20).u16());
  read_symbols(ByteCursor(records));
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
    const ByteCursor entry = list.take(40);
    sections_.push_back({entry.at(12).u32(), entry.at(8).u32(), (entry.at(36).u32() & code_or_executable) != 0});
  }
  if (!sections_.empty() || section_map.at_end()) return;

  // An NGEN PDB has no section headers. Its sections follow each other, each on a page boundary.
  constexpr std::uint32_t page = 0x1000;
  std::uint32_t start = page;
  for (section_map.skip(4); !section_map.at_end();) {
    const std::uint32_t size = section_map.take(20).skip(16).u32();
    sections_.push_back({start, size, true});
    start = (start + size + page - 1) & ~(page - 1);
  }
}

void Pdb::read_modules(const MsfFile& file, ByteCursor modules) {
  std::set<std::uint16_t> streams_read{no_stream};
  while (!modules.at_end()) {
    const ByteCursor entry = modules.take(64);
    modules.c_string();
    modules.c_string();
    modules.skip(std::min((4 - modules.position() % 4) % 4, modules.left()));
    if (!streams_read.insert(entry.at(34).u16()).second) continue;
    const std::string records = file.stream(entry.at(34).u16(), entry.at(36).u32());
    if (!records.empty()) read_symbols(ByteCursor(records).at(4));
  }
}

void Pdb::read_symbols(ByteCursor records) {
  constexpr std::uint32_t code_or_function = 0x3;
  while (!records.at_end()) {
    ByteCursor record = records.take(records.u16());
    const std::uint16_t kind = record.u16();
    if (kind != public_record && !is_procedure_record(kind)) continue;
    const bool is_public = kind == public_record;
    const std::uint32_t flags_or_size = record.at(is_public ? 0 : 12).u32();
    const std::uint32_t offset = record.skip(is_public ? 4 : 28).u32();
    const std::uint16_t section_number = record.u16();
    // Other numbers stand for absolute values.
    if (section_number == 0 || section_number > sections_.size()) continue;
    const Section& section = sections_[section_number - 1U];
    const std::uint32_t start = section.start + offset;
    if (!is_public) {
      procedures_.push_back({start, start + flags_or_size, std::string(record.skip(1).c_string())});
    } else if ((flags_or_size & code_or_function) != 0 || section.holds_code) {
      publics_.push_back({start, section.start + section.size, std::string(record.c_string())});
    }
  }
}

const Pdb::Symbol* Pdb::find(std::uint32_t offset) const {
  if (!to_original_.empty()) {
    constexpr std::uint32_t no_counterpart = 0x80000000;
    const auto after = std::upper_bound(to_original_.begin(), to_original_.end(), std::pair(offset, UINT32_MAX));
    if (after == to_original_.begin() || (after - 1)->second == 0 || (after - 1)->second >= no_counterpart)
      return nullptr;
    offset = (after - 1)->second + (offset - (after - 1)->first);
  }
  const Symbol* procedure = holder_of(procedures_, offset);
  return procedure != nullptr ? procedure : holder_of(publics_, offset);
}

}  // namespace t2s
