#include "elf_builder.hpp"

#include <zlib.h>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

constexpr std::uint64_t plt_offset = 0x200;
constexpr std::uint64_t text_offset = 0x300;
constexpr std::uint64_t code_end = 0x500;
constexpr std::uint64_t first_slot = 0x600;

std::string with_zero(std::string_view text) { return std::string(text) + '\0'; }

class ElfWriter {
 public:
  explicit ElfWriter(const ElfSpec& spec) : spec_(spec), word_(spec.word_size) {}

  std::string write() {
    constexpr std::uint64_t loaded_code = 6;
    const std::uint32_t code_type = spec_.is_debug_file ? 8 : 1;
    body_.resize(plt_offset);
    add_section({}, 0, {});
    add_section(".plt", code_type, plt(), 0, loaded_code, elf_bias + plt_offset);
    if (!spec_.is_debug_file) body_.resize(text_offset);
    add_section(".text", code_type, std::string(code_end - text_offset, '\x90'), 0, loaded_code,
                elf_bias + text_offset);
    if (!spec_.build_id.empty()) add_section(".note.gnu.build-id", 7, build_id_note());
    if (!spec_.symbols.empty()) add_symbols(".symtab", 2, {}, spec_.symbols);
    if (!spec_.is_debug_file) add_symbols(".dynsym", 11, spec_.imported, spec_.exported);
    if (!spec_.is_debug_file && !spec_.imported.empty()) add_section(".rela.plt", 4, relocations());
    for (const auto& [name, bytes] : spec_.sections) {
      const bool packs = spec_.compresses_sections && name.starts_with(".debug_");
      add_section(name, 1, packs ? compressed(bytes) : bytes, 0, packs ? 0x800 : 0);
    }
    add_section(".shstrtab", 3, names_ + with_zero(".shstrtab"));
    const std::string head = headers();
    return body_.replace(0, head.size(), head) + table_.str();
  }

 private:
  void add_section(std::string_view name, std::uint32_t type, const std::string& bytes, std::uint32_t link = 0,
                   std::uint64_t flags = 0, std::uint64_t address = 0) {
    table_.u32(names_.size()).u32(type).number(flags, word_).number(address, word_);
    table_.number(type == 0 ? 0 : body_.size(), word_).number(bytes.size(), word_).u32(link).u32(0);
    table_.number(1, word_).number(0, word_);
    names_ += with_zero(name);
    if (type != 8) body_ += bytes;
    ++count_;
  }

  void add_symbols(std::string_view name, std::uint32_t type, const std::vector<std::string>& undefined,
                   const std::vector<ElfSymbolSpec>& defined) {
    ByteWriter records;
    std::string names;
    const auto add = [&](const ElfSymbolSpec& symbol, std::uint16_t section) {
      const std::uint64_t address = section == 0 ? 0 : elf_bias + symbol.offset;
      records.u32(names.size());
      if (word_ == 4) records.u32(address).u32(symbol.size);
      records.u8(symbol.binding * 16U + symbol.type).u8(0).u16(section);
      if (word_ == 8) records.u64(address).u64(symbol.size);
      names += with_zero(symbol.name);
    };
    add({}, 0);
    for (const std::string& import : undefined) add({import}, 0);
    for (const ElfSymbolSpec& symbol : defined) add(symbol, symbol.offset < text_offset ? 1 : 2);
    add_section(name, type, records.str(), count_ + 1);
    add_section(".strtab", 3, names);
  }

  [[nodiscard]] bool is_x86_64() const { return spec_.machine == 62; }

  [[nodiscard]] std::string plt() const {
    ByteWriter code;
    code.bytes(std::string(is_x86_64() ? 16 : 32, '\x90'));
    for (std::size_t index = 0; index < spec_.imported.size(); ++index) {
      const std::uint64_t after_jump = plt_offset + code.str().size() + 6;
      code.u8(0xFF).u8(0x25).u32(first_slot + 8 * index - after_jump).bytes(std::string(10, '\x90'));
    }
    return code.str();
  }

  [[nodiscard]] std::string relocations() const {
    ByteWriter records;
    for (std::size_t place = 0; place < spec_.imported.size(); ++place) {
      const std::uint64_t index = is_x86_64() ? spec_.imported.size() - 1 - place : place;
      records.number(elf_bias + first_slot + 8 * index, word_).number((index + 1) << (word_ == 8 ? 32 : 8), word_);
      records.number(0, word_);
    }
    return records.str();
  }

  [[nodiscard]] std::string build_id_note() const {
    ByteWriter note;
    note.u32(4).u32(spec_.build_id.size() / 2).u32(3).bytes(with_zero("GNU"));
    for (std::size_t at = 0; at < spec_.build_id.size(); at += 2)
      note.u8(parse_integer<unsigned>(spec_.build_id.substr(at, 2), 16).value_or(0));
    return note.str();
  }

  [[nodiscard]] std::string compressed(const std::string& bytes) const {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
             bytes.size());
    return ByteWriter()
        .number(1, word_)
        .number(bytes.size(), word_)
        .number(1, word_)
        .bytes(packed.substr(0, size))
        .str();
  }

  [[nodiscard]] std::string headers() const {
    const std::size_t header_size = 40 + 3 * word_;
    ByteWriter out;
    out.bytes("\177ELF").u8(word_ / 4).u8(1).u8(1).u8(0).u64(0).u16(3).u16(spec_.machine).u32(1);
    out.number(elf_bias + text_offset, word_).number(header_size, word_).number(body_.size(), word_).u32(0);
    out.u16(header_size).u16(8 + 6 * word_).u16(2).u16(16 + 6 * word_).u16(count_).u16(count_ - 1);
    const auto add_segment = [&](std::uint64_t offset, std::uint64_t address, std::uint64_t stored,
                                 std::uint64_t size) {
      out.u32(1);
      if (word_ == 8) out.u32(5);
      for (const std::uint64_t field : {offset, address, address, stored, size}) out.number(field, word_);
      if (word_ == 4) out.u32(5);
      out.number(0x1000, word_);
    };
    constexpr std::uint64_t code_size = code_end - plt_offset;
    add_segment(0, elf_bias - 0x1000, plt_offset, plt_offset);
    add_segment(spec_.is_debug_file ? 0 : plt_offset, elf_bias + plt_offset, spec_.is_debug_file ? 0 : code_size,
                code_size);
    return out.str();
  }

  const ElfSpec& spec_;
  std::size_t word_;
  std::string body_;
  ByteWriter table_;
  std::string names_;
  std::uint32_t count_ = 0;
};

// The kinds of DWARF entry that the program has.
enum EntryKind : std::uint8_t {
  unit_entry = 1,
  namespace_entry,
  type_entry,
  bare_entry,
  mangled_entry,
  code_entry,
  call_entry
};

std::string abbreviations() {
  using Attribute = std::pair<std::uint64_t, std::uint64_t>;  // its name and its form
  constexpr Attribute name{0x03, 0x08};
  constexpr Attribute start{0x11, 0x01};
  constexpr Attribute size{0x12, 0x06};
  constexpr Attribute file{0x3A, 0x0B};
  constexpr Attribute line{0x3B, 0x0B};
  constexpr Attribute linkage_name{0x6E, 0x08};
  constexpr Attribute folder{0x1B, 0x08};
  constexpr Attribute language{0x13, 0x0B};
  constexpr Attribute line_table{0x10, 0x17};
  constexpr Attribute origin{0x31, 0x13};
  constexpr Attribute call_file{0x58, 0x0B};
  constexpr Attribute call_line{0x59, 0x0B};
  ByteWriter out;
  const auto add = [&](EntryKind kind, std::uint64_t tag, bool has_children, const std::vector<Attribute>& attributes) {
    out.varint(kind).varint(tag).u8(has_children ? 1 : 0);
    for (const auto& [attribute, form] : attributes) out.varint(attribute).varint(form);
    out.u16(0);
  };
  add(unit_entry, 0x11, true, {folder, language, line_table, start, size});
  add(namespace_entry, 0x39, true, {name});
  add(type_entry, 0x13, true, {name});
  add(bare_entry, 0x2E, false, {name, file, line});
  add(mangled_entry, 0x2E, false, {linkage_name, file, line});
  add(code_entry, 0x2E, true, {name, file, line, start, size});
  add(call_entry, 0x1D, true, {origin, start, size, call_file, call_line});
  return out.u8(0).str();
}

std::string with_length(const ByteWriter& content) {
  return ByteWriter().u32(content.str().size()).bytes(content.str()).str();
}

std::string entries() {
  constexpr std::uint64_t cpp = 4;
  constexpr std::uint64_t app_cpp = 1;
  constexpr std::uint64_t step_h = 2;
  ByteWriter out;
  const auto here = [&] { return 4 + out.str().size(); };
  out.u16(4).u32(0).u8(8);
  out.u8(unit_entry).bytes(with_zero("/demo/build")).u8(cpp).u32(0).u64(elf_bias + 0x300).u32(0x60);
  out.u8(namespace_entry).bytes(with_zero("shapes")).u8(type_entry).bytes(with_zero("Mixer"));
  const std::uint64_t stir = here();
  out.u8(bare_entry).bytes(with_zero("stir")).u8(step_h).u8(30).u8(0).u8(0);
  const std::uint64_t step = here();
  out.u8(mangled_entry).bytes(with_zero("_Z4stepi")).u8(step_h).u8(20);
  out.u8(code_entry).bytes(with_zero("solve")).u8(app_cpp).u8(10).u64(elf_bias + 0x300).u32(0x40);
  out.u8(call_entry).u32(step).u64(elf_bias + 0x310).u32(0x20).u8(app_cpp).u8(12);
  out.u8(call_entry).u32(stir).u64(elf_bias + 0x318).u32(8).u8(step_h).u8(22).u8(0).u8(0).u8(0);
  out.u8(code_entry).bytes(with_zero("main")).u8(app_cpp).u8(40).u64(elf_bias + 0x340).u32(0x20).u8(0);
  out.u8(code_entry).bytes(with_zero("dropped")).u8(app_cpp).u8(50).u64(0).u32(2 * elf_bias).u8(0);
  return with_length(out.u8(0));
}

std::string line_table() {
  enum Opcode : std::uint8_t { extended = 0, copy = 1, advance_address = 2, advance_line = 3, set_file = 4 };
  ByteWriter header;
  header.u8(1).u8(1).u8(1).u8(0).u8(1).u8(13);
  for (const std::uint64_t operands : {0U, 1U, 1U, 1U, 1U, 0U, 0U, 0U, 1U, 0U, 0U, 1U}) header.u8(operands);
  header.bytes(with_zero("../src")).u8(0);
  for (const char* file : {"app.cpp", "step.h"}) header.bytes(with_zero(file)).u8(1).u16(0);
  ByteWriter out;
  out.u16(4).bytes(with_length(header.u8(0))).u8(extended).u8(9).u8(2).u64(elf_bias + 0x300);
  struct Row {
    std::uint64_t file, line, size;
  };
  std::uint64_t line = 1;
  for (const Row row : {Row{1, 11, 0x10}, {2, 21, 8}, {2, 31, 8}, {2, 21, 0x10}, {1, 13, 0x10}, {1, 41, 0x20}}) {
    out.u8(set_file).u8(row.file).u8(advance_line).u8((row.line - std::exchange(line, row.line)) & 0x7F).u8(copy);
    out.u8(advance_address).u8(row.size);
  }
  return with_length(out.u8(extended).u8(1).u8(1));
}

}  // namespace

std::string build_elf(const ElfSpec& spec) { return ElfWriter(spec).write(); }

std::string debug_link_to(std::string_view name, std::string_view file) {
  const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(file.data()), static_cast<uInt>(file.size()));
  return ByteWriter().bytes(name).number(0, 4 - name.size() % 4).u32(checksum).str();
}

ElfSpec elf_program() {
  return {.symbols = {{"_Z5solvei", 0x300, 0x40}, {"main", 0x340, 0x20}},
          .sections = {{".debug_abbrev", abbreviations()}, {".debug_info", entries()}, {".debug_line", line_table()}}};
}

}  // namespace t2s::test
