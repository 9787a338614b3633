#include "escape.hpp"

#include <nlohmann/json.hpp>

#include "trace2speedscope/base/pasted_text.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

// Graphviz reads entities even in plain labels.
std::string dot_text(std::string_view text) { return replace_all(xml_text(text), "\\", "\\\\"); }

std::string folded_name(std::string_view text) {
  // Readers drop the blanks around a name, and what is then left has to pass the tests below.
  std::string name(trim(replace_all(printable(text), ";", ":")));
  // To flamegraph.pl, a line that ends in two numbers is a difference.
  const std::size_t before_number = name.find_last_not_of("0123456789.");
  if (before_number != npos && before_number + 1 < name.size() && name[before_number] == ' ') name[before_number] = '_';
  // A line that starts with @ and ends like this is bpftrace's.
  if (name.ends_with("]:")) name.back() = '_';
  // At the start of a line, these would be skipped as a comment, a pasted command or a byte order mark, or be refused
  // as a log's prefix.
  if (name == "#" || name.starts_with("\xEF\xBB\xBF") || passes_for_pasted_text(name)) return "'" + name + "'";
  return name;
}

}  // namespace t2s
