// The symbols that simpleperf copies into a recording, since an Android device's files are seldom at hand.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::perf {

struct EmbeddedFile {
  enum Type : std::uint8_t { kernel, kernel_module, elf, dex, symbol_map };
  struct Symbol {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::string name;
  };

  std::uint32_t type = elf;
  // The first executable byte: its address in the symbol table, and its offset in the file or the loaded module.
  std::uint64_t first_address = 0;
  std::optional<std::uint64_t> first_offset;
  std::vector<Symbol> symbols;  // by address

  // The address that the symbols use for `ip`, which lies in a mapping from `start` of the file from `file_offset`.
  [[nodiscard]] std::uint64_t address_of(std::uint64_t ip, std::uint64_t start, std::uint64_t file_offset) const;
  // Null if no symbol covers the address.
  [[nodiscard]] const Symbol* symbol_at(std::uint64_t address) const;
};

using EmbeddedFiles = std::map<std::string, EmbeddedFile, std::less<>>;  // by path

void read_embedded_files(ByteCursor bytes, bool is_protobuf, EmbeddedFiles& files);

}  // namespace t2s::perf
