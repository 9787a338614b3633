#include "trace2speedscope/symbols/elf_symbolizer.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "dwarf_image.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {
namespace {

// The kernel or the C library makes up a return address at the start of these, and no call comes before it. The last
// is a label that the dynamic loader's entry code runs on into, and under which perf has always shown that code.
bool is_trampoline(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"__restore_rt",       "__restore",       "__kernel_rt_sigreturn",
                                                  "__kernel_sigreturn", "__start_context", "__startcontext",
                                                  "_dl_start_user"};
  return std::find(names.begin(), names.end(), name) != names.end();
}

// A return address lies just past its call, which may be the last instruction of a function if it never returns.
std::uint64_t instruction_at(ElfBinary& binary, FrameKind kind, ModuleOffset offset) {
  if (!offset.is_return_address || offset.bytes == 0) return offset.bytes;
  const std::optional<ElfSymbol> next = binary.symbol_at(offset.bytes);
  if (!next || next->start != binary.address_of(offset.bytes)) return offset.bytes - 1;
  if (!binary.symbol_at(offset.bytes - 1)) return offset.bytes;  // Only padding comes before it, and no call.
  // The kernel's chains also hold the places that were interrupted, and a function's start is likelier to be one of
  // those. The padding before each function has a name of its own, and nothing runs there.
  const bool is_exact = kind == FrameKind::kernel ? !next->name.starts_with("__pfx_") : is_trampoline(next->name);
  return is_exact ? offset.bytes : offset.bytes - 1;
}

}  // namespace

void ElfSymbolizer::load(std::span<const CodeModule* const> modules) { files_.prefetch(modules); }

bool ElfSymbolizer::has_symbols(const CodeModule& module) const { return files_.find(module) != nullptr; }

void ElfSymbolizer::symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) {
  ElfBinary* binary = files_.find(module);
  if (binary == nullptr) return;
  const std::uint64_t instruction = instruction_at(*binary, module.kind, offset);
  const std::optional<ElfSymbol> symbol = binary->symbol_at(instruction);
  calls_.clear();
  scoped_names_.clear();
  if (module.shows_inlined_calls || module.wants_lines) {
    binary->append_calls(instruction, {.lines = module.wants_lines, .scopes = adds_scopes_}, calls_);
    if (calls_.empty()) note_lack_of_dwarf(module, *binary);
  }
  if (calls_.empty()) calls_.emplace_back();
  // A function has the same name whether or not its DWARF is read.
  if (symbol) calls_.front().name = symbol->name;
  if (calls_.front().name.empty()) return;

  chain.push_back(frame_of(calls_.front()));
  if (!module.shows_inlined_calls) return;
  const bool is_installed = module.kind == FrameKind::kernel || module.kind == FrameKind::system;
  for (const SourceCall& call : std::span(calls_).subspan(1)) {
    if (call.name.empty()) continue;
    Frame& frame = chain.emplace_back(frame_of(call));
    frame.inlined = true;
    if (!is_installed) frame.kind = FrameKind::inlined;
  }
}

Frame ElfSymbolizer::frame_of(const SourceCall& call) {
  const DemangledName& name = demangled(call.name);
  Frame frame{.name = name.name,
              .kind = FrameKind::native,
              .overload = name.parameters,
              .file = call.file,
              .first_line = call.first_line,
              .line_file = call.line_file == call.file ? "" : call.line_file,
              .line = call.line};
  if (!call.outer_function.empty()) {
    frame.name =
        scoped_names_.emplace_back(formatted("{}::{}{}", demangled(call.outer_function).name, call.scopes, frame.name));
  } else if (!call.scopes.empty()) {
    frame.name = scoped_names_.emplace_back(formatted("{}{}", call.scopes, frame.name));
  }
  return frame;
}

const DemangledName& ElfSymbolizer::demangled(std::string_view symbol) {
  const auto [known, is_new] = names_.try_emplace(key_.assign(symbol));
  if (!is_new) return known->second;
  try {
    if (demangles_) return known->second = demangler_.demangle_as_perf(symbol);
  } catch (const Error& error) {
    demangles_ = false;
    diagnostics_.warn(formatted("some names stay mangled: {}", error.message()));
  }
  return known->second = {key_, {}};
}

void ElfSymbolizer::note_lack_of_dwarf(const CodeModule& module, ElfBinary& binary) {
  const auto [known, is_new] = without_lines_.try_emplace(&binary);
  if (!is_new) return;
  if (!binary.has_debug_info()) {
    const Frame any_code{.module = module.name, .kind = module.kind, .module_path = module.path};
    if (module.wants_lines && origin_of(any_code) == Origin::application) known->second = module.name;
  } else if (!elf::reads_dwarf && !std::exchange(warned_of_build_, true)) {
    diagnostics_.warn(
        formatted("{} has DWARF, which this build cannot read, so Linux code has no inlined calls or lines; "
                  "the Linux build gives them",
                  module.name));
  }
}

std::string ElfSymbolizer::why_lines_are_missing() const {
  constexpr std::size_t most_listed = 4;
  std::set<std::string> names;
  for (const auto& [binary, name] : without_lines_) {
    if (!name.empty()) names.insert(name);
  }
  if (names.empty()) return {};
  return formatted("no DWARF was found for {} (compile with -g, or name the folder of the debug files in --symbols)",
                   list_some({names.begin(), names.end()}, most_listed));
}

}  // namespace t2s
