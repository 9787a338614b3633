// print_calls BINARY [SYMBOLS...] < OFFSETS
// Prints what the product finds at each hexadecimal offset of a binary, to compare with llvm-symbolizer: the symbol on
// one line, and then a name, file, line and first line for each call, the innermost last. An empty line ends each
// answer.
#include <cstdio>
#include <string>
#include <vector>

#include "symbols/elf/elf_file.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"

namespace t2s {
namespace {

void print_calls(const std::string& path, const SymbolOptions& options) {
  Diagnostics diagnostics;
  ElfFiles files(options, {{}, Content::of_bytes({}), {}}, {}, diagnostics);
  ElfBinary* binary =
      files.find({.name = path, .path = path, .build_id = elf::ElfFile(open_storage(path), path).build_id()});
  if (binary == nullptr) throw Error::in_file(path, "was not found by its build id");
  const std::string offsets = read_whole_file("/dev/stdin", limits::block_bytes);
  std::string text;
  for (std::string_view rest = trim(offsets); !rest.empty();) {
    const std::uint64_t offset = parse_integer<std::uint64_t>(take_word(rest), 16).value_or(0);
    std::vector<SourceCall> calls;
    binary->append_calls(offset, {.lines = true, .scopes = true}, calls);
    text += formatted("{}\n", binary->symbol_at(offset).value_or(ElfSymbol{"?"}).name);
    for (const SourceCall& call : calls)
      text += formatted("{}\t{}\t{}\t{}\n", call.name, call.line_file, call.line, call.first_line);
    text += '\n';
  }
  File::standard_output().write(text);
  if (!diagnostics.entries().empty()) throw Error(diagnostics.entries().front().text);
}

}  // namespace
}  // namespace t2s

int main(int argc, char** argv) try {
  if (argc < 2) throw t2s::Error("name a binary");
  t2s::print_calls(argv[1], {{argv + 2, argv + argc}, "symbol-cache"});
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
