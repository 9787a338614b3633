#include "source_text.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {
namespace {

// How many lines are shown before and after one that has samples.
constexpr std::uint32_t neighbours = 2;

// By the file's name in the profile.
using LineNumbers = std::map<std::string, std::set<std::uint32_t>>;

LineNumbers sampled_lines(const std::vector<StackSource>& profiles) {
  LineNumbers sampled;
  for (const StackSource& source : profiles) {
    for (std::size_t id = 0; id < source.frames.size(); ++id) {
      const Frame frame = source.frames[id_at<FrameId>(id)];
      if (frame.line != 0 && !frame.file_of_line().empty())
        sampled[std::string(frame.file_of_line())].insert(frame.line);
    }
  }
  return sampled;
}

// By the name of the file, without its folder.
using SourcePaths = std::map<std::string, std::set<std::string>, std::less<>>;

// Fills in the paths of the names that are there already.
void find_source_files(const std::string& root, SourcePaths& paths) {
  if (path_kind(root) != PathKind::folder) throw Error::in_file(root, "is no folder, which --sources needs");
  for (std::vector<std::string> folders{resolved_path(root)}; !folders.empty();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    for (const std::string& name : list_folder(folder)) {
      const std::string path = join_path(folder, name);
      const PathKind kind = path_kind(path);
      const auto wanted = paths.find(name);
      const bool matters = kind == PathKind::folder || (kind == PathKind::file && wanted != paths.end());
      if (!matters || name.starts_with('.') || resolved_path(path) != path) continue;
      if (kind == PathKind::folder) {
        folders.push_back(path);
      } else {
        wanted->second.insert(path);
      }
    }
  }
}

std::size_t shared_last_parts(std::string_view a, std::string_view b) {
  const std::string left = replace_all(a, "\\", "/");
  const std::string right = replace_all(b, "\\", "/");
  const std::vector<std::string_view> left_parts = split(left, '/');
  const std::vector<std::string_view> right_parts = split(right, '/');
  const auto end = std::mismatch(left_parts.rbegin(), left_parts.rend(), right_parts.rbegin(), right_parts.rend());
  return static_cast<std::size_t>(end.first - left_parts.rbegin());
}

// Those that share most of their end with the name.
std::vector<std::string> nearest_paths(std::string_view file, const std::set<std::string>& paths) {
  std::map<std::size_t, std::vector<std::string>> by_likeness;
  for (const std::string& path : paths) by_likeness[shared_last_parts(file, path)].push_back(path);
  return by_likeness.empty() ? std::vector<std::string>() : by_likeness.rbegin()->second;
}

std::map<std::uint32_t, std::string> read_lines(const std::string& path, const std::set<std::uint32_t>& numbers) {
  constexpr std::size_t longest_line = 200;
  Content content = Content::of_bytes(read_whole_file(path, limits::block_bytes));
  const std::vector<std::string_view> lines = split(content.input().take(2 * limits::block_bytes), '\n');
  if (*numbers.rbegin() > lines.size())
    throw Error(formatted("has no line {}, so it is not the file that was compiled", *numbers.rbegin()));
  std::map<std::uint32_t, std::string> kept;
  for (const std::uint32_t number : numbers) {
    const std::size_t last = std::min<std::size_t>(lines.size(), std::size_t{number} + neighbours);
    for (std::uint32_t line = std::max(number, neighbours + 1) - neighbours; line <= last; ++line)
      kept[line] = clip_back(printable(replace_all(trim_back(lines[line - 1]), "\t", "    ")), longest_line);
  }
  return kept;
}

}  // namespace

SourceText read_source_text(const std::vector<StackSource>& profiles, const std::vector<std::string>& folders,
                            Diagnostics& diagnostics) {
  const LineNumbers sampled = sampled_lines(profiles);
  SourcePaths paths;
  for (const auto& [file, numbers] : sampled) paths.try_emplace(std::string(base_name(file)));
  for (const std::string& folder : folders) find_source_files(folder, paths);

  SourceText text;
  for (const auto& [file, numbers] : sampled) {
    const std::vector<std::string> found = nearest_paths(file, paths.find(base_name(file))->second);
    if (found.size() > 1) diagnostics.warn(formatted("--sources: {} could be any of {}", file, list_some(found, 3)));
    if (found.size() != 1) continue;
    try {
      text[file] = read_lines(found.front(), numbers);
    } catch (Error& error) {
      error.name_file(found.front());
      diagnostics.warn(formatted("--sources: {}", error.what()));
    }
  }
  if (sampled.empty()) {
    diagnostics.warn("--sources has no effect: the profile has no source lines");
  } else {
    diagnostics.note(formatted("The page has source text from {} of the profile's {}.", format_count(text.size()),
                               format_count(sampled.size(), "file")));
  }
  return text;
}

void drop_unused_source_text(const std::vector<StackSource>& profiles, SourceText& text) {
  if (text.empty()) return;
  LineNumbers sampled = sampled_lines(profiles);
  for (auto& [file, lines] : text) {
    const std::set<std::uint32_t>& numbers = sampled[file];
    std::erase_if(lines, [&](const auto& line) {
      const auto nearest = numbers.lower_bound(std::max(line.first, neighbours) - neighbours);
      return nearest == numbers.end() || *nearest > line.first + neighbours;
    });
  }
  std::erase_if(text, [](const auto& file) { return file.second.empty(); });
}

}  // namespace t2s
