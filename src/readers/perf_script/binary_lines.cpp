#include "binary_lines.hpp"

#include <string>
#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {

void BinaryLines::read_comment(std::string_view line) {
  ElfFiles* files = context_.options.elf_files;
  if (files == nullptr || !context_.options.needs.readable) return;
  remove_prefix(line, "#");
  const std::string_view key = trim(take_until(line, ':'));
  if (key == "hostname") machine_.host_name = trim(line);
  if (key == "os release") machine_.os_release = trim(line);
  if (key != "arch") return;
  // perf prints this one last. Texts that were joined have several headers, and one of another machine ends the trust.
  machine_.architecture = trim(line);
  files->set_machine(machine_);
  const bool is_first = !std::exchange(is_past_first_header_, true);
  if (!files->is_recording_machine()) {
    symbolizer_.reset();
  } else if (is_first) {
    symbolizer_.emplace(*files, true, context_.diagnostics);
  }
}

std::span<const FrameId> BinaryLines::frames_for(FrameId frame, ModuleOffset offset) {
  const PairKey key{offset.bytes, std::uint64_t{index_of(frame)} * 2 + (offset.is_return_address ? 1U : 0U)};
  return chains_[known_.find_or_make(key, [&] {
    chains_.push_back(look_up(frame, offset));
    return static_cast<std::uint32_t>(chains_.size() - 1);
  })];
}

std::vector<FrameId> BinaryLines::look_up(FrameId frame, ModuleOffset offset) {
  FrameTable& frames = context_.source.frames;
  const Frame printed = frames[frame];
  const bool is_native = printed.kind == FrameKind::native || printed.kind == FrameKind::system;
  if (!symbolizer_ || !is_native || !printed.has_name || printed.line != 0) return {};
  const CodeModule module{.name = std::string(printed.module),
                          .kind = printed.kind,
                          .path = std::string(printed.module_path),
                          .is_elf = true,
                          .shows_inlined_calls = true,
                          .wants_lines = context_.options.needs.lines};
  std::vector<Frame> chain;
  symbolizer_->symbolize(module, offset, chain);
  if (chain.empty() || chain.front().name != printed.name) return {};
  // Without DWARF here, the inlined calls that perf printed are the better ones.
  if (!context_.options.elf_files->find(module)->has_debug_info()) return {};
  std::vector<FrameId> ids;
  for (Frame& call : chain) {
    call.module = module.name;
    call.module_path = module.path;
    if (call.kind == FrameKind::native) call.kind = module.kind;
    ids.push_back(frames.intern(call));
  }
  return ids;
}

}  // namespace t2s::perf
