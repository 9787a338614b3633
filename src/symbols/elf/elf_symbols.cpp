#include "elf_symbols.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::elf {
namespace {

struct SymbolRecord {
  enum Type : std::uint8_t { label = 0, object = 1, function = 2, indirect_function = 10 };

  std::uint32_t name_offset = 0;
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  std::uint8_t binding_and_type = 0;
  std::uint8_t visibility = 0;
  std::uint16_t section = 0;

  static std::size_t size_in(const ElfFile& file) { return file.word_size() == 8 ? 24 : 16; }
  static SymbolRecord read(ByteCursor& bytes, std::size_t word_size) {
    SymbolRecord symbol{.name_offset = bytes.u32()};
    if (word_size == 4) {
      symbol.value = bytes.u32();
      symbol.size = bytes.u32();
    }
    symbol.binding_and_type = bytes.u8();
    symbol.visibility = bytes.u8() & 3;
    symbol.section = bytes.u16();
    if (word_size == 8) {
      symbol.value = bytes.u64();
      symbol.size = bytes.u64();
    }
    return symbol;
  }

  [[nodiscard]] int type() const { return binding_and_type & 0xF; }
  [[nodiscard]] bool is_hidden() const { return visibility == 1 || visibility == 2; }
  [[nodiscard]] Binding binding() const {
    const int number = binding_and_type >> 4;
    if (number == 1) return Binding::global;
    return number == 2 ? Binding::weak : Binding::local;
  }
};

bool names_an_address(const SymbolRecord& symbol, std::string_view name, const Section& section) {
  if (!section.is_loaded() || name.starts_with('\0')) return false;
  if (symbol.type() != SymbolRecord::label) {
    return symbol.type() == SymbolRecord::function || symbol.type() == SymbolRecord::indirect_function ||
           symbol.type() == SymbolRecord::object;
  }
  // On Arm and RISC-V, labels such as $x and $d only say what kind of bytes follow.
  return !symbol.is_hidden() && !name.starts_with('$') &&
         (contains(section.name, "text") || contains(section.name, "data"));
}

// A place that the loader fills with the address of a function.
struct Slot {
  std::uint64_t address = 0;
  std::uint64_t symbol = 0;  // an index into .dynsym; 0 where the file's own function at `addend` picks the target
  std::uint64_t addend = 0;
};

void append_slots(const ElfFile& file, std::string_view ending, std::vector<Slot>& slots) {
  const Section* section = file.section(formatted(".rela{}", ending));
  const bool has_addends = section != nullptr;
  if (section == nullptr) section = file.section(formatted(".rel{}", ending));
  if (section == nullptr) return;
  const std::string bytes = file.bytes_of(*section);
  const std::size_t word = file.word_size();
  for (ByteCursor rest(bytes, section->offset); !rest.at_end();) {
    slots.push_back({.address = rest.pointer(word),
                     .symbol = rest.pointer(word) >> (word == 8 ? 32 : 8),
                     .addend = has_addends ? rest.pointer(word) : 0});
  }
}

struct Stub {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  Slot slot;
};

// The slot that a stub jumps through: `jmp *slot(%rip)`, perhaps after endbr64, mold's `mov $index, %r11d`, or bnd.
std::optional<std::uint64_t> x86_64_slot_of(std::string_view stub, std::uint64_t start) {
  constexpr std::size_t operand_size = 4;
  std::string_view rest = stub;
  remove_prefix(rest, "\xF3\x0F\x1E\xFA");
  if (remove_prefix(rest, "\x41\xBB")) rest.remove_prefix(std::min(operand_size, rest.size()));
  remove_prefix(rest, "\xF2");
  if (!remove_prefix(rest, "\xFF\x25") || rest.size() < operand_size) return std::nullopt;
  const std::int64_t distance = static_cast<std::int32_t>(ByteCursor(rest).u32());
  return start + (stub.size() - rest.size()) + operand_size + static_cast<std::uint64_t>(distance);
}

// Stubs are not always in the order of their relocations, and there are up to three sections of them, so each is
// decoded.
std::vector<Stub> x86_64_stubs(const ElfFile& file) {
  std::vector<Slot> slots;
  append_slots(file, ".plt", slots);
  if (file.section(".plt.got") != nullptr) append_slots(file, ".dyn", slots);
  const auto lies_lower = [](const Slot& a, const Slot& b) { return a.address < b.address; };
  std::stable_sort(slots.begin(), slots.end(), lies_lower);
  std::vector<Stub> stubs;
  for (const std::string_view name : {".plt", ".plt.sec", ".plt.got"}) {
    const Section* section = file.section(name);
    if (section == nullptr) continue;
    const std::string code = file.bytes_of(*section);
    const bool is_short = section->entry_size == 8 || (section->entry_size == 0 && code.starts_with("\xFF\x25"));
    const std::size_t size = is_short ? 8 : 16;
    for (std::size_t at = 0; at < code.size(); at += size) {
      const auto address = x86_64_slot_of(std::string_view(code).substr(at, size), section->address + at);
      if (!address) continue;
      const auto slot = std::lower_bound(slots.begin(), slots.end(), Slot{*address}, lies_lower);
      if (slot != slots.end() && slot->address == *address) stubs.push_back({section->address + at, size, *slot});
    }
  }
  return stubs;
}

// Elsewhere, stubs of one size follow a header in the order of their relocations. Any other layout gets no names.
std::vector<Stub> stubs_in_order(const ElfFile& file) {
  const Section* section = file.section(".plt");
  std::uint64_t header_size = 32;
  std::uint64_t size = 16;
  if (file.machine() == ElfMachine::x86) header_size = 16;
  if (file.machine() == ElfMachine::arm) std::tie(header_size, size) = std::pair(20U, 12U);
  std::vector<Slot> slots;
  append_slots(file, ".plt", slots);
  // AArch64 lists the descriptors of thread-local variables last, and they share one stub of the header's size.
  std::vector<Stub> stubs;
  if (section == nullptr || section->size < header_size) return stubs;
  const std::uint64_t count = (section->size - header_size) / size;
  const bool has_descriptors = file.machine() == ElfMachine::aarch64 && count >= 2 && count != slots.size();
  if (count != slots.size() && !(has_descriptors && count <= slots.size() + 1)) return stubs;
  for (std::size_t index = 0; index < (has_descriptors ? count - 2 : count); ++index)
    stubs.push_back({section->address + header_size + index * size, size, slots[index]});
  return stubs;
}

}  // namespace

void add_symbols(const ElfFile& file, SectionType type, SymbolTable& table) {
  const Section* symbols = file.section(type);
  if (symbols == nullptr) return;
  const std::string_view names = table.keep(file.bytes_of(file.linked_to(*symbols)));
  const std::string records = file.bytes_of(*symbols);
  for (ByteCursor rest(records, symbols->offset); !rest.at_end();) {
    SymbolRecord symbol = SymbolRecord::read(rest, file.word_size());
    if (symbol.section == 0 || symbol.section >= file.sections().size()) continue;
    if (symbol.name_offset >= names.size()) rest.fail("the name of a symbol lies outside its string table");
    const std::string_view name = names.substr(symbol.name_offset);
    const Section& section = file.sections()[symbol.section];
    if (!names_an_address(symbol, name, section)) continue;
    // The lowest bit marks a function of Thumb instructions.
    if (file.machine() == ElfMachine::arm && symbol.type() != SymbolRecord::object) symbol.value &= ~std::uint64_t{1};
    table.add({name, symbol.value, symbol.size, section.address + section.size, symbol.binding()});
  }
}

void add_plt_entries(const ElfFile& file, SymbolTable& table) {
  // The demangler leaves a longer name as it is, and many stubs could share one.
  constexpr std::size_t longest_name = limits::kibibyte;
  const Section* symbols = file.section(SectionType::dynamic_symbols);
  const std::string records = symbols == nullptr ? "" : file.bytes_of(*symbols);
  const std::string names = symbols == nullptr ? "" : file.bytes_of(file.linked_to(*symbols));
  std::vector<SymbolTable::Entry> entries;
  for (const Stub& stub : file.machine() == ElfMachine::x86_64 ? x86_64_stubs(file) : stubs_in_order(file)) {
    std::string_view name;
    if (stub.slot.symbol != 0) {
      ByteCursor record = ByteCursor(records).at(stub.slot.symbol * SymbolRecord::size_in(file));
      name = string_at(names, SymbolRecord::read(record, file.word_size()).name_offset, longest_name);
    } else if (const auto picker = table.find(stub.slot.addend); picker && picker->start == stub.slot.addend) {
      name = picker->name.substr(0, std::min(picker->name.find('@'), longest_name));
    }
    if (name.empty()) continue;
    entries.push_back({table.keep(formatted("{}@plt", name)), stub.start, stub.size, 0, Binding::global});
  }
  for (const SymbolTable::Entry& entry : entries) table.add(entry);
}

}  // namespace t2s::elf
