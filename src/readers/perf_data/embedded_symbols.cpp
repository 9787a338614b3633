#include "embedded_symbols.hpp"

#include <algorithm>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <utility>

namespace t2s::perf {
namespace {

//   path, u32 type, u64 first address, u32 count, and for each symbol u64 address, u32 size, name
// An ELF file and a kernel module then have u64 first offset, except in the oldest recordings.
std::string read_plain_file(ByteCursor bytes, EmbeddedFile& file) {
  std::string path(bytes.c_string());
  file.type = bytes.u32();
  file.first_address = bytes.u64();
  for (std::uint32_t count = bytes.u32(); count > 0; --count)
    file.symbols.push_back({.address = bytes.u64(), .size = bytes.u32(), .name = std::string(bytes.c_string())});
  if ((file.type == EmbeddedFile::elf || file.type == EmbeddedFile::kernel_module) && !bytes.at_end())
    file.first_offset = bytes.u64();
  return path;
}

constexpr std::uint32_t number_field(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t bytes_field(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::length_delimited);
}

EmbeddedFile::Symbol read_symbol_message(protozero::pbf_reader message) {
  EmbeddedFile::Symbol symbol;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case number_field(1): symbol.address = message.get_uint64(); break;
      case number_field(2): symbol.size = message.get_uint64(); break;
      case bytes_field(3): symbol.name = message.get_string(); break;
      default: message.skip();
    }
  }
  return symbol;
}

// The message FileFeature of simpleperf's record_file.proto.
std::string read_file_message(protozero::pbf_reader message, EmbeddedFile& file) {
  std::string path;
  file.type = EmbeddedFile::kernel;  // a field whose value is zero is left out
  while (message.next()) {
    switch (message.tag_and_type()) {
      case bytes_field(1): path = message.get_string(); break;
      case number_field(2): file.type = message.get_uint32(); break;
      case number_field(3): file.first_address = message.get_uint64(); break;
      case bytes_field(4): file.symbols.push_back(read_symbol_message(message.get_message())); break;
      case bytes_field(6):    // of an ELF file
      case bytes_field(7): {  // of a kernel module
        protozero::pbf_reader details = message.get_message();
        file.first_offset = details.next(1, protozero::pbf_wire_type::varint) ? details.get_uint64() : 0;
        break;
      }
      default: message.skip();
    }
  }
  return path;
}

}  // namespace

std::uint64_t EmbeddedFile::address_of(std::uint64_t ip, std::uint64_t start, std::uint64_t file_offset) const {
  if (type == dex) return ip - start + file_offset;
  if (type != elf && type != kernel_module) return ip;
  // simpleperf writes all ones for an offset that it does not know.
  if (!first_offset || first_offset == UINT64_MAX) return ip - start + first_address;
  return ip - start + (type == elf ? file_offset : 0) - *first_offset + first_address;
}

const EmbeddedFile::Symbol* EmbeddedFile::symbol_at(std::uint64_t address) const {
  const auto after = std::upper_bound(symbols.begin(), symbols.end(), address,
                                      [](std::uint64_t value, const Symbol& symbol) { return value < symbol.address; });
  if (after == symbols.begin()) return nullptr;
  const Symbol& symbol = *(after - 1);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

// Each file has its size before it in 32 bits.
void read_embedded_files(ByteCursor bytes, bool is_protobuf, EmbeddedFiles& files) {
  while (!bytes.at_end()) {
    const ByteCursor entry = bytes.take(bytes.u32());
    EmbeddedFile file;
    std::string path;
    try {
      path = is_protobuf ? read_file_message({entry.rest().data(), entry.left()}, file) : read_plain_file(entry, file);
    } catch (const protozero::exception& error) {
      entry.fail(error.what());
    }
    std::stable_sort(file.symbols.begin(), file.symbols.end(),
                     [](const auto& a, const auto& b) { return a.address < b.address; });
    files[path] = std::move(file);
  }
}

}  // namespace t2s::perf
