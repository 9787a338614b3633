#include "process_frame.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perfview {

std::optional<ProcessFrame> parse_process_frame(std::string_view text) {
  const std::string_view word = take_word(text);
  if (word != "Process" && word != "Process32" && word != "Process64") return std::nullopt;
  const std::size_t command_line = text.find(" Args:");
  ProcessFrame process{trim(text.substr(0, command_line)), std::nullopt};
  const std::size_t opening = process.name.rfind('(');
  if (std::string_view rest = process.name; opening != npos && remove_suffix(rest, ")"))
    process.pid = parse_integer<std::int64_t>(rest.substr(opening + 1));
  if (!process.pid && command_line == npos) return std::nullopt;
  if (process.pid) process.name = trim_back(process.name.substr(0, opening));
  if (process.name.starts_with("Process(")) process.name = {};
  return process;
}

}  // namespace t2s::perfview
