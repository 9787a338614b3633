#include "request_names.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::tasks {
namespace {

// Words with a number in them, such as v2, oauth2 and sha256, are parts of a route.
bool is_id(std::string_view part) {
  constexpr std::ptrdiff_t digits_of_a_word = 3;
  constexpr std::size_t shortest_hash = 8;
  constexpr std::size_t shortest_token = 20;
  if (contains(part, "@")) return true;
  const std::ptrdiff_t digits = std::count_if(part.begin(), part.end(), is_digit);
  const bool is_hex = std::all_of(part.begin(), part.end(), [](char c) { return is_hex_digit(c) || c == '-'; });
  if (digits == 0) return is_hex && part.size() >= shortest_token;
  if (digits > digits_of_a_word || std::none_of(part.begin(), part.end(), is_letter)) return true;
  // In a code such as SKU-42 the number stands apart from its word.
  const std::size_t last_word = part.find_last_of("-_");
  if (last_word != npos && parse_integer<unsigned>(part.substr(last_word + 1))) return true;
  return (is_hex && part.size() >= shortest_hash) || (part.size() >= shortest_token && !contains(part, "."));
}

}  // namespace

std::string fold_path(std::string_view path) {
  path = path.substr(0, path.find_first_of("?#;"));
  remove_prefix(path, "/");
  std::string folded;
  do {
    const std::string_view part = take_until(path, '/');
    folded.append("/").append(is_id(part) ? "{id}" : part);
  } while (!path.empty());
  return folded;
}

std::string RequestNames::name_of(std::string_view method, std::string_view path) {
  constexpr std::size_t longest = 200;
  const std::string folded = fold_path(path);
  std::string name = formatted("{} {}", method, folded);
  if (name.size() > longest) name = clip_back(name, longest);
  if (names_.contains(name)) return name;
  if (names_.size() >= most_names) name = formatted("{} {}/{{other}}", method, folded.substr(0, folded.find('/', 1)));
  if (names_.contains(name)) return name;
  if (names_.size() >= 2 * most_names || name.size() > 2 * longest) return "{other requests}";
  names_.insert(name);
  return name;
}

}  // namespace t2s::tasks
