// From a symbol and a module, as perf spells them, to frames of the model.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/symbols/demangle.hpp"

namespace t2s::perf {

// What one line of a call chain says in perf's text.
struct FrameLine {
  std::uint64_t address = 0;
  std::string_view symbol{};
  std::string_view module{};
  std::string_view source_file{};
  std::uint32_t source_line = 0;
  bool inlined = false;
};

struct Module {
  std::string_view name;
  FrameKind kind;
  std::string_view path{};
};

constexpr bool is_unknown(std::string_view text) { return text.empty() || text == "[unknown]"; }
bool is_jit(std::string_view path);
Module module_of(const FrameLine& line);
// Whether the kernel runs this function only to serve a hardware or software interrupt.
bool is_interrupt_handler(std::string_view symbol);

class FrameNamer {
 public:
  explicit FrameNamer(FrameTable& frames) : frames_(frames) {}

  FrameId frame_of(const FrameLine& line);
  // One symbol of a JIT map can hold a method and the calls that were inlined into it. The outermost comes first.
  std::vector<FrameId> frames_of(const FrameLine& line);
  // Warns if .NET code went unnamed because of the way the runtime maps it.
  void report(Diagnostics& diagnostics) const;

 private:
  FrameTable& frames_;
  Demangler demangler_;
  bool saw_double_mapped_code_ = false;
};

}  // namespace t2s::perf
