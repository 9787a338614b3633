#include "trace2speedscope/base/dotnet_host.hpp"

#include <optional>

#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

bool is_dotnet_host(std::string_view path) {
  remove_suffix_any_case(path, ".exe");
  return equal_any_case(base_name(path), "dotnet");
}

std::optional<std::string_view> assembly_name(std::string_view path) {
  if (!remove_suffix_any_case(path, ".dll") && !remove_suffix_any_case(path, ".exe")) return std::nullopt;
  return base_name(path);
}

bool is_absolute_path(std::string_view word) {
  return word.starts_with('/') || (word.size() > 2 && word.substr(1).starts_with(":\\"));
}

std::string take_argument(std::string_view& line) {
  std::string word;
  line = trim_front(line);
  for (bool quoted = false; !line.empty() && (quoted || !is_blank(line.front())); line.remove_prefix(1)) {
    if (line.front() == '"') {
      quoted = !quoted;
    } else {
      word += line.front();
    }
  }
  return word;
}

// An absolute path that has blanks and no quotes goes on to the next word that names a program or an assembly, unless
// an option or another path comes first. The length is bounded so that a long line takes no quadratic time.
std::string take_path(std::string_view& line) {
  constexpr std::size_t longest_path = 4096;
  const bool is_quoted = trim_front(line).starts_with('"');
  std::string first = take_argument(line);
  if (is_quoted || !is_absolute_path(first)) return first;
  std::string path = first;
  std::string_view rest = line;
  while (!is_dotnet_host(path) && !assembly_name(path)) {
    const std::string word = take_argument(rest);
    if (word.empty() || word.starts_with('-') || is_absolute_path(word) || path.size() > longest_path) return first;
    path.append(" ").append(word);
  }
  line = rest;
  return path;
}

}  // namespace

std::string hosted_application(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || !is_dotnet_host(arguments.front())) return {};
  std::size_t at = arguments[1] == "exec" ? 2 : 1;
  // Each of the host's own options takes a value.
  while (at < arguments.size() && arguments[at].starts_with("--")) at += 2;
  return std::string(at < arguments.size() ? assembly_name(arguments[at]).value_or("") : "");
}

std::string hosted_application_in(std::string_view command_line) {
  std::vector<std::string> arguments;
  while (!trim_front(command_line).empty()) {
    const bool is_value = !arguments.empty() && arguments.back().starts_with("--");
    arguments.push_back(is_value ? take_argument(command_line) : take_path(command_line));
    if (!is_dotnet_host(arguments.front())) return {};
  }
  return hosted_application(arguments);
}

}  // namespace t2s
