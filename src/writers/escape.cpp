#include "escape.hpp"

#include <nlohmann/json.hpp>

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
  std::string name = replace_all(printable(text), ";", ":");
  // To flamegraph.pl, a line that ends in two numbers is a difference.
  const std::size_t before_number = name.find_last_not_of("0123456789.");
  if (before_number != npos && before_number + 1 < name.size() && name[before_number] == ' ') name[before_number] = '_';
  return name;
}

}  // namespace t2s
