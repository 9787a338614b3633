#include "trace2speedscope/io/wildcards.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {
namespace {

constexpr std::string_view wildcards = "*?";

// The index after the UTF-8 character that starts at `index`.
std::size_t after_character(std::string_view text, std::size_t index) {
  ++index;
  while (index < text.size() && (text[index] & 0xC0) == 0x80) ++index;
  return index;
}

// On a mismatch only the latest * has to take one more character, since it can also cover for any earlier one.
bool matches_wildcards(std::string_view name, std::string_view pattern) {
  if (name.starts_with('.') && !pattern.starts_with('.')) return false;
  std::size_t in_name = 0;
  std::size_t in_pattern = 0;
  std::size_t after_star = npos;
  std::size_t star_end = 0;
  while (in_name < name.size()) {
    const char wanted = in_pattern < pattern.size() ? pattern[in_pattern] : '\0';
    ++in_pattern;
    if (wanted == '*') {
      after_star = in_pattern;
      star_end = in_name;
    } else if (wanted == '?') {
      in_name = after_character(name, in_name);
    } else if (wanted == name[in_name]) {
      ++in_name;
    } else if (after_star != npos) {
      star_end = after_character(name, star_end);
      in_name = star_end;
      in_pattern = after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == npos;
}

// Each of the folders is empty or ends in a separator.
std::vector<std::string> matches_in(const std::vector<std::string>& folders, std::string_view pattern) {
  std::vector<std::string> found;
  for (const std::string& folder : folders) {
    if (pattern.find_first_of(wildcards) == npos) {
      found.push_back(folder + std::string(pattern));
      continue;
    }
    for (const std::string& name : list_folder(folder.empty() ? "." : folder)) {
      if (matches_wildcards(to_lower(name), to_lower(pattern))) found.push_back(folder + name);
    }
  }
  return found;
}

std::vector<std::string> files_matching(std::string_view pattern) {
  // The question mark in the prefix of a long Windows path is no wildcard.
  constexpr std::string_view long_path_prefix = R"(\\?\)";
  std::vector<std::string> paths{std::string(remove_prefix(pattern, long_path_prefix) ? long_path_prefix : "")};
  if (pattern.find_first_of(wildcards) == npos) return {};
  for (std::size_t end = 0; (end = pattern.find_first_of(path_separators())) != npos; pattern.remove_prefix(end + 1)) {
    paths = matches_in(paths, pattern.substr(0, end));
    for (std::string& path : paths) path += pattern[end];
  }
  paths = matches_in(paths, pattern);
  std::erase_if(paths, [](const std::string& path) { return path_kind(path) != PathKind::file; });
  return paths;
}

}  // namespace

std::vector<std::string> expand_wildcards(const std::vector<std::string>& paths) {
  std::vector<std::string> expanded;
  for (const std::string& path : paths) {
    const std::vector<std::string> files = files_matching(path);
    if (files.empty()) expanded.push_back(path);
    expanded.insert(expanded.end(), files.begin(), files.end());
  }
  return expanded;
}

}  // namespace t2s
