// Small ELF files, with symbols and DWARF.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace t2s::test {

// The code's address is its offset in the file plus this. The offsets from 0x200 hold the PLT, and those from 0x300 to
// 0x500 the functions.
constexpr std::uint64_t elf_bias = 0x401000;
constexpr std::string_view some_build_id = "00112233445566778899aabbccddeeff01234567";

struct ElfSymbolSpec {
  enum Binding : std::uint8_t { local, global, weak };
  enum Type : std::uint8_t { label = 0, function = 2 };

  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Binding binding = global;
  Type type = function;
};

using ElfSections = std::vector<std::pair<std::string, std::string>>;  // names and bytes

struct ElfSpec {
  std::string build_id{some_build_id};  // in digits; it may be empty
  std::vector<ElfSymbolSpec> symbols{};
  std::vector<ElfSymbolSpec> exported{};
  // Each gets a stub of 16 bytes after the PLT's header. On x86-64 their relocations are in the reverse order.
  std::vector<std::string> imported{};
  ElfSections sections{};
  std::size_t word_size = 8;
  std::uint16_t machine = 62;
  // Drops the code and moves the segments, as objcopy --only-keep-debug does.
  bool is_debug_file = false;
  bool compresses_sections = false;
};

std::string build_elf(const ElfSpec& spec);
// The content of .gnu_debuglink for that file.
std::string debug_link_to(std::string_view name, std::string_view file);

// A program with a symbol table and DWARF. Its files are in /demo/src.
//
//   offset     function                     defined     at
//   300..340   solve(int)                   app.cpp:10  app.cpp:11, and from 330 app.cpp:13
//   310..330     step(int), inlined         step.h:20   step.h:21; called from app.cpp:12
//   318..320       shapes::Mixer::stir      step.h:30   step.h:31; called from step.h:22, and has no mangled name
//   340..360   main                         app.cpp:40  app.cpp:41
//
// Its DWARF also has a function that the linker dropped, whose range from address 0 covers all of these.
ElfSpec elf_program();

}  // namespace t2s::test
