// Inlined calls and lines for the frames of perf text, from the binaries that ran. The text has no build ids, so this
// works only where its header shows that it was recorded on this machine.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/symbols/elf_symbolizer.hpp"

namespace t2s::perf {

class BinaryLines {
 public:
  explicit BinaryLines(ReadContext& context) : context_(context) {}

  void read_comment(std::string_view line);
  // A header that comes after samples can end the use of binaries, but not begin it.
  void note_samples() { is_past_first_header_ = true; }
  [[nodiscard]] bool is_active() const { return symbolizer_.has_value(); }
  // What stands for a frame at that offset of its module, the outermost first. Empty if the binary adds nothing, or has
  // another function there.
  std::span<const FrameId> frames_for(FrameId frame, ModuleOffset offset);

 private:
  std::vector<FrameId> look_up(FrameId frame, ModuleOffset offset);

  ReadContext& context_;
  RecordingMachine machine_;
  bool is_past_first_header_ = false;
  std::optional<ElfSymbolizer> symbolizer_;
  PairMap<std::uint32_t> known_;  // indexes into chains_
  std::vector<std::vector<FrameId>> chains_;
};

}  // namespace t2s::perf
