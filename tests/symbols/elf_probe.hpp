// Asks the ELF symbolizer about one module, with a folder of its own for --symbols.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/elf_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/this_machine.hpp"
#include "trace2speedscope/symbols/elf_symbolizer.hpp"

namespace t2s::test {

inline RecordingMachine this_machine() {
  const MachineNames names = this_machine_names();
  return {names.host_name, names.os_release, names.architecture};
}

struct ElfProbe {
  Sandbox box;
  SymbolOptions options{
      .paths = {box.path("named")}, .default_cache = box.path("cache"), .perf_cache = box.path("perf")};
  RecordingMachine machine;
  CodeModule module{.name = "app", .path = "/opt/shop/app", .build_id = std::string(some_build_id), .is_elf = true};
  bool adds_scopes = false;
  // Those of the last question.
  std::string warnings;

  ElfProbe() = default;
  explicit ElfProbe(const ElfSpec& spec) { box.write("named/app", build_elf(spec)); }

  // Such as "outer(int) a.cpp:3;inner", or "?". Each question starts a new search.
  std::string at(std::uint64_t offset, bool is_return_address = false) {
    Diagnostics diagnostics;
    ElfFiles files(options, {{}, Content::of_bytes({}), {}}, box.path("in/perf.data"), diagnostics);
    files.set_machine(machine);
    ElfSymbolizer symbolizer(files, adds_scopes, diagnostics);
    symbolizer.load(std::vector<const CodeModule*>{&module});
    std::vector<Frame> chain;
    if (symbolizer.has_symbols(module)) symbolizer.symbolize(module, {offset, is_return_address}, chain);
    std::vector<std::string> frames;
    for (const Frame& frame : chain) {
      frames.push_back(formatted("{}{}", frame.name, frame.overload));
      if (frame.line != 0) frames.back() += formatted(" {}:{}", base_name(frame.file_of_line()), frame.line);
    }
    warnings.clear();
    for (const Diagnostic& entry : diagnostics.entries()) warnings += formatted("{}\n", entry.text);
    return frames.empty() ? "?" : join(frames, ";");
  }
};

}  // namespace t2s::test
