#include "frame_text.hpp"

#include <algorithm>
#include <array>

#include "readers/printed_symbols.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::counted_stacks {
namespace {

// A short word of hexadecimal letters, such as "add", is a name.
bool is_bare_address(std::string_view word) {
  constexpr std::size_t least_digits = 6;
  return word.size() >= least_digits && std::all_of(word.begin(), word.end(), is_hex_digit) &&
         std::any_of(word.begin(), word.end(), is_digit);
}

// The upper half of the address space, but for where illumos puts the libraries of a process.
bool is_in_kernel_space(std::string_view address) {
  remove_prefix(address, "0x");
  return address.size() == 16 && address.starts_with("ffff") && !address.starts_with("fffffd7f");
}

bool is_kernel_module(std::string_view module) {
  return module == "unix" || module == "genunix" || module == "kernel" || module == "mach_kernel" ||
         module == "vmlinux" || module == "nt" || module.starts_with("kernel.") || module.ends_with(".ko");
}

// The outermost frames of Linux's stacks on x86 and Arm, by the starts of their names.
bool is_kernel_entry(std::string_view symbol) {
  static constexpr auto entries = std::to_array<std::string_view>(
      {"entry_SYSCALL", "entry_SYSENTER", "do_syscall_64", "system_call_fastpath", "asm_exc_", "asm_sysvec_",
       "asm_common_interrupt", "ret_from_fork", "ret_from_intr", "secondary_startup_64", "common_startup_64",
       "cpu_startup_entry", "el0t_64_", "el0_sync", "el0_svc", "__secondary_switched", "__primary_switched"});
  return std::any_of(entries.begin(), entries.end(), [&](std::string_view entry) { return symbol.starts_with(entry); });
}

std::string_view without_offset(std::string_view symbol) {
  const std::size_t plus = symbol.rfind('+');
  if (plus == npos || plus == 0) return symbol;
  const std::string_view offset = symbol.substr(plus + 1);
  return is_printed_address(offset) || parse_integer<std::uint64_t>(offset) ? symbol.substr(0, plus) : symbol;
}

// Removes and returns what stands in brackets at the end.
std::string_view take_bracketed(std::string_view& text, std::string_view opening, char closing) {
  const std::size_t start = text.rfind(opening);
  if (start == npos || !text.ends_with(closing)) return {};
  const std::string_view inside = text.substr(start + opening.size(), text.size() - start - opening.size() - 1);
  text = text.substr(0, start);
  return inside;
}

// Removes and returns the address that a line starts with.
std::string_view take_address(std::string_view& line) {
  std::string_view rest = line;
  std::string_view word = take_word(rest);
  if (word.starts_with('#')) word = take_word(rest);
  if (!is_bare_address(word) && !is_printed_address(word)) return {};
  line = trim_front(rest);
  return word;
}

// Moves a final "@file:line" from the text to the frame. A symbol's version has such a sign too, but no offset before
// it.
void take_position(std::string_view& text, Frame& frame) {
  const std::size_t colon = text.rfind(':');
  const auto line = colon == npos ? std::nullopt : parse_integer<std::uint32_t>(text.substr(colon + 1));
  if (!line) return;
  for (std::size_t start = 0, sign = text.find('@'); sign < colon; start = sign, sign = text.find('@', sign + 1)) {
    if (const std::string_view part = text.substr(start, sign - start); without_offset(part) == part) continue;
    frame.line_file = text.substr(sign + 1, colon - sign - 1);
    frame.line = *line;
    text = text.substr(0, sign);
    return;
  }
}

}  // namespace

Frame parse_frame(std::string_view line) {
  if (line.starts_with("[Missed ") || line == "<unwind failure>")
    return {.name = line, .kind = FrameKind::marker, .marker = Marker::other};
  Frame frame{.kind = FrameKind::native};
  const bool is_annotated = remove_suffix(line, "_[k]");
  frame.inlined = remove_prefix(line, "[inlined] ") || remove_suffix(line, " (inlined)");
  take_position(line, frame);
  const std::string_view address = take_address(line);
  std::string_view path;
  if (const std::size_t mark = line.find_first_of("`<( "); mark != npos && line[mark] == '`') {
    path = take_until(line, '`');
  } else if (!address.empty() && !frame.inlined) {
    path = take_bracketed(line, " (", ')');
  }
  // A name may end in brackets too, as Objective-C's do, but never after an offset.
  if (std::string_view symbol = line; path.empty()) {
    const std::string_view module = take_bracketed(symbol, " [", ']');
    if (without_offset(symbol) != symbol || symbol == "[unknown]") {
      path = module;
      line = symbol;
    }
  }
  frame.name = without_offset(line);
  if (path != "[unknown]") frame.module = base_name(path);
  if (path.starts_with('/')) frame.module_path = path;
  // Code that a runtime compiled is named in /tmp/perf-PID.map, and must compare between runs.
  if (frame.module.starts_with("perf-") && frame.module.ends_with(".map"))
    return {.name = frame.name, .module = "jit", .kind = FrameKind::jit};
  if (is_annotated || is_in_kernel_space(address) || is_kernel_module(frame.module) || is_kernel_entry(frame.name))
    frame.kind = FrameKind::kernel;
  return frame;
}

}  // namespace t2s::counted_stacks
