// Frames for native functions as another tool printed them: demangled, half demangled or not at all, or as an address.
#pragma once

#include <string_view>

#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/symbols/demangle.hpp"

namespace t2s {

// "0x1f", with any number of digits.
bool is_printed_address(std::string_view text);

// Whether a binary came with macOS or iOS, by its path.
bool is_apple_system_path(std::string_view path);

class PrintedSymbols {
 public:
  explicit PrintedSymbols(FrameTable& frames) : frames_(frames) {}

  // `frame.name` is the symbol, with no offset. One that is empty, an address or a placeholder gives an unnamed frame.
  FrameId intern(Frame frame);

 private:
  FrameTable& frames_;
  Demangler demangler_;
};

}  // namespace t2s
