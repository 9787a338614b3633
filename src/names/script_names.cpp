#include "script_names.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

struct ScriptPosition {
  std::string_view file{};
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

std::optional<std::uint32_t> remove_final_number(std::string_view& text) {
  const std::string_view before = without_final_digits(text);
  const auto number = parse_integer<std::uint32_t>(text.substr(before.size()));
  if (!number || !before.ends_with(':')) return std::nullopt;
  text = before.substr(0, before.size() - 1);
  return number;
}

// Reads `file`, `file:line` or `file:line:column`.
ScriptPosition parse_script_position(std::string_view text) {
  const auto last = remove_final_number(text);
  const auto first = remove_final_number(text);
  if (first) return {text, *first, last.value_or(0)};
  return {text, last.value_or(0), 0};
}

bool is_script_file(std::string_view file) {
  constexpr std::array<std::string_view, 16> endings{".js",  ".mjs", ".cjs", ".jsx", ".ts",   ".mts", ".tsx", ".py",
                                                     ".pyx", ".pyw", ".rb",  ".erb", ".rake", ".php", ".lua", ".pl"};
  if (file.starts_with("node:") || file.starts_with("<frozen ") || file.starts_with("<internal:")) return true;
  if (file == "<string>" || file == "<stdin>" || file == "(unknown)") return true;
  return std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) { return file.ends_with(ending); });
}

bool starts_like_path(std::string_view text) {
  const bool has_drive = text.size() > 2 && is_letter(text[0]) && text[1] == ':' && (text[2] == '\\' || text[2] == '/');
  return has_drive || text.starts_with('/') || text.starts_with("file:") || text.starts_with("node:") ||
         text.starts_with("http:") || text.starts_with("https:");
}

// The blank between a function and its file. Both may hold blanks, so the last one before the root of a path is taken.
std::size_t blank_before_file(std::string_view text) {
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ' ' && starts_like_path(text.substr(at + 1))) return at;
  }
  return text.rfind(' ');
}

// Python writes a nested function as `outer.<locals>.inner`, and Ruby writes a block as `block (2 levels) in outer`.
ReadableName script_function(std::string_view function, ScriptPosition position) {
  ReadableName readable;
  readable.file = position.file;
  readable.line = position.line;
  readable.column = position.column;
  remove_suffix(function, " [c function]");
  const std::size_t in = function.find(" in ");
  if (function.starts_with("block ") && in != npos) {
    readable.name = with_note(std::string(function.substr(in + 4)), notes::block);
  } else if (remove_suffix(function, ".<locals>.<lambda>")) {
    readable.name = with_note(replace_all(function, ".<locals>.", "."), notes::lambda);
  } else {
    readable.name = function.empty() ? "(anonymous)" : replace_all(function, ".<locals>.", ".");
  }
  return readable;
}

// The mark of V8's tier comes before the name.
std::string_view without_v8_tier(std::string_view function) {
  if (function.find_first_of("~^+*") != 0) return function;
  function.remove_prefix(1);
  remove_prefix(function, "'");
  return function;
}

std::optional<ReadableName> parse_v8_name(std::string_view text) {
  constexpr std::array<std::string_view, 6> tags{
      "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
  const auto tag =
      std::find_if(tags.begin(), tags.end(), [&](std::string_view start) { return text.starts_with(start); });
  // `JS::Call` and `Function::New` are C++.
  if (tag == tags.end() || text.substr(tag->size()).starts_with(':')) return std::nullopt;
  text = without_v8_tier(text.substr(tag->size()));
  const std::size_t blank = blank_before_file(text);
  if (blank == npos) return script_function(text, {});
  const ScriptPosition position = parse_script_position(text.substr(blank + 1));
  if (position.line == 0 && !is_script_file(position.file)) return script_function(trim(text), {});
  return script_function(text.substr(0, blank), position);
}

// Only tools for JavaScript write a column, and only they write where the function is defined. The line that the others
// write changes from sample to sample, so it must not tell functions apart.
std::optional<ReadableName> function_at(std::string_view function, std::string_view position_text) {
  ScriptPosition position = parse_script_position(position_text);
  const bool is_script_without_ending = position.line > 0 && starts_like_path(position.file);
  if (!is_script_file(position.file) && !is_script_without_ending) return std::nullopt;
  if (position.file == "(unknown)") position.file = {};
  if (position.column == 0 && !position.file.ends_with("js")) position.line = 0;
  return script_function(without_v8_tier(function), position);
}

// These forms start with the file.
std::optional<ReadableName> parse_file_first(std::string_view text) {
  const ScriptPosition position = parse_script_position(text);
  // Without a folder or a line, `Chart.js` may as well be a method.
  const bool is_path = position.line > 0 || base_name(text).size() < text.size();
  if (is_script_file(position.file) && is_path && !position.file.starts_with('<') &&
      !position.file.starts_with("node:"))
    return script_function(base_name(position.file), {position.file});
  const std::size_t colon = position.file.rfind(':');
  if (colon == npos || !position.file.substr(0, colon).ends_with(".py")) return std::nullopt;
  return script_function(position.file.substr(colon + 1), {position.file.substr(0, colon)});
}

}  // namespace

std::optional<ReadableName> readable_script_name(std::string_view text) {
  if (auto v8 = parse_v8_name(text)) return v8;
  if (std::string_view rest = text; remove_prefix(rest, "py::")) {
    const std::string_view function = take_until(rest, ':');
    // The C++ library pybind11 is usually given the namespace `py`.
    if (!rest.empty() && !rest.starts_with(':')) return script_function(function, {rest});
  }
  if (const std::size_t dash = text.find(" - "); dash != npos) {
    if (auto ruby = function_at(text.substr(0, dash), text.substr(dash + 3))) return ruby;
    // Pyroscope writes the two sides the other way round.
    if (auto python = function_at(text.substr(dash + 3), text.substr(0, dash))) return python;
  }
  if (const std::size_t open = text.find(" ("); open != npos && text.ends_with(')')) {
    return function_at(text.substr(0, open), text.substr(open + 2, text.size() - open - 3));
  }
  const std::size_t blank = starts_like_path(text) ? npos : blank_before_file(text);
  if (blank == npos) return parse_file_first(text);
  // A route such as `GET /app.js` has no line.
  if (parse_script_position(text).line == 0) return std::nullopt;
  return function_at(text.substr(0, blank), text.substr(blank + 1));
}

}  // namespace t2s::names
