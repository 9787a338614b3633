#include "frame_line.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// Symbols and modules both hold blanks and parentheses. This returns the index of the module's opening one.
std::size_t find_module(std::string_view text) {
  if (!text.ends_with(')')) return npos;
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] != '(' || --depth != 0) continue;
    if (at == 0 || is_blank(text[at - 1])) return at;
    break;
  }
  // The parentheses do not balance, so the module is found by how it starts. npos + 1 is 0.
  const std::size_t after_blank = std::max(text.rfind(" (/") + 1, text.rfind(" ([") + 1);
  return after_blank == 0 ? npos : after_blank;
}

std::string_view without_offset(std::string_view symbol) {
  const std::size_t plus = symbol.rfind("+0x");
  return plus != npos && parse_integer<std::uint64_t>(symbol.substr(plus + 3), 16) ? symbol.substr(0, plus) : symbol;
}

// What -F +srccode, +insn or +iregs prints.
bool is_code_or_registers(std::string_view line) {
  return line.starts_with('|') || line.starts_with("ilen:") || line.starts_with("insn:") || line.starts_with("ABI:");
}

}  // namespace

std::optional<FrameLine> parse_frame_line(std::string_view line) {
  const std::string_view first_word = take_word(line);
  const auto address = parse_integer<std::uint64_t>(first_word, 16);
  // PerfView's sample files have the word itself there.
  if (!address && first_word != "address") return std::nullopt;
  for (const std::string_view detail : {" ilen: ", " insn: ", " ABI:"}) line = line.substr(0, line.find(detail));
  line = trim(line);

  FrameLine frame{.address = address.value_or(0), .symbol = line};
  if (const std::size_t module = find_module(line); module != npos) {
    frame.symbol = trim_back(line.substr(0, module));
    frame.module = without_offset(line.substr(module + 1, line.size() - module - 2));
    frame.inlined = frame.module == "inlined";
    if (frame.inlined) frame.module = {};
  }
  frame.symbol = without_offset(frame.symbol);
  return frame;
}

bool is_frame_detail(std::string_view line) {
  line = trim_front(line);
  if (is_code_or_registers(line)) return true;
  if (parse_frame_line(line)) return false;
  remove_suffix(line, inlined_suffix);
  // perf prints file:line, or module[address] where it knows no line.
  if (remove_suffix(line, "]")) return parse_integer<std::uint64_t>(line.substr(line.rfind('[') + 1), 16).has_value();
  const std::size_t colon = line.rfind(':');
  return colon != npos && (line.substr(colon + 1) == "?" || parse_integer<std::uint32_t>(line.substr(colon + 1)));
}

void add_source_line(std::string_view detail, FrameLine& frame) {
  if (remove_suffix(detail, inlined_suffix)) frame.inlined = true;
  detail = trim_front(detail);
  const std::size_t colon = detail.rfind(':');
  if (colon == npos || is_code_or_registers(detail)) return;
  const std::uint32_t line = parse_integer<std::uint32_t>(detail.substr(colon + 1)).value_or(0);
  const std::string_view file = detail.substr(0, colon);
  if (line == 0 || file.empty() || file == "??") return;
  frame.source_file = file;
  frame.source_line = line;
}

bool has_module_path(const FrameLine& frame) {
  return frame.inlined || frame.module.starts_with('/') || frame.module.starts_with('[');
}

}  // namespace t2s::perf
