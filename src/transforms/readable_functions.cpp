#include "trace2speedscope/transforms/readable_functions.hpp"

#include <algorithm>
#include <compare>
#include <functional>
#include <tuple>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

bool is_code(const Frame& frame) {
  return frame.has_name && frame.kind != FrameKind::marker && frame.kind != FrameKind::group;
}

// A name must not depend on whether a PDB was found, so its position has no part in telling functions apart.
bool has_position_from_pdb(const Frame& frame) { return frame.kind == FrameKind::managed && frame.first_line != 0; }

ReadableName with_position_and_module(const Frame& frame) {
  ReadableName readable = readable_name(frame);
  if (readable.file.empty() && readable.line == 0 && !has_position_from_pdb(frame)) {
    readable.file = frame.file;
    readable.line = frame.first_line;
    readable.column = frame.column;
  }
  // Variants of one function may be defined on several lines, and become one frame.
  if (readable.merges) readable.line = readable.column = 0;
  // A speedscope file has a script's path where others have a module.
  if (!frame.module.empty()) readable.module = base_name(frame.module);
  return readable;
}

// Frames of one readable name are one function if these are equal. They sort in the order of the source.
struct Definition {
  std::string_view file_name;
  std::string_view file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  // Where there is no position, only the raw name shows that two functions differ. Its length comes first, so that a
  // compiler's 9 sorts before its 10.
  std::size_t raw_length = 0;
  std::string_view raw_name{};

  [[nodiscard]] auto tied() const { return std::tie(file, line, column, raw_length, raw_name); }
  bool operator<(const Definition& other) const { return tied() < other.tied(); }
  bool operator==(const Definition&) const = default;
};

Definition definition_of(const Frame& frame, const ReadableName& readable) {
  Definition definition{base_name(readable.file), readable.file, readable.line, readable.column};
  const std::string_view raw_name = frame.name_without_module();
  if (!readable.merges && readable.file.empty() && readable.line == 0 && raw_name != readable.name) {
    definition.raw_length = raw_name.size();
    definition.raw_name = raw_name;
  }
  return definition;
}

std::string suffix_for(std::string_view file_name, bool files_differ, int number_in_file) {
  const std::string number = number_in_file > 1 ? formatted("#{}", number_in_file) : "";
  if (file_name.empty() || (!files_differ && number.empty())) return number.empty() ? "" : " " + number;
  return formatted(" ({}{}{})", file_name, number.empty() ? "" : " ", number);
}

// A function may have a position at some of its addresses only, such as those that were looked up in a binary. That
// makes no second function, or its name would depend on whether lines were read.
void share_only_position(const std::vector<std::size_t>& functions, std::vector<ReadableName>& names,
                         const std::function<Frame(std::size_t)>& frame_of) {
  const auto is_placed = [&](std::size_t function) { return !names[function].file.empty(); };
  const auto first = std::find_if(functions.begin(), functions.end(), is_placed);
  if (first == functions.end()) return;
  const ReadableName placed = names[*first];
  const auto is_same = [&](std::size_t function) {
    const ReadableName& name = names[function];
    return is_placed(function) ? name.file == placed.file && name.line == placed.line && name.column == placed.column
                               : name.line == 0 && frame_of(function).name == frame_of(*first).name;
  };
  if (!std::all_of(functions.begin(), functions.end(), is_same)) return;
  for (const std::size_t function : functions) {
    ReadableName& name = names[function];
    std::tie(name.file, name.line, name.column) = std::tie(placed.file, placed.line, placed.column);
  }
}

// The last `parts` names of a path.
std::string_view path_ending(std::string_view path, int parts) {
  std::size_t start = path.size();
  for (; parts > 0 && start != 0; --parts) start = path.substr(0, start - 1).find_last_of("/\\") + 1;
  return path.substr(start);
}

}  // namespace

ReadableFunctions::ReadableFunctions(const FrameTable& frames) : frames_(frames), names_(frames.function_count()) {
  // Functions are numbered in the order of their first frames.
  std::vector<FrameId> first_frames;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const auto id = id_at<FrameId>(index);
    const Frame frame = frames[id];
    if (!frame.line_file.empty()) short_files_.try_emplace(std::string(frame.line_file));
    if (index_of(frames.function_of(id)) != first_frames.size()) continue;
    if (is_code(frame)) names_[first_frames.size()] = with_position_and_module(frame);
    first_frames.push_back(id);
  }
  tell_apart(first_frames);
  restore_managed_positions(first_frames);
  shorten_files();
}

void ReadableFunctions::tell_apart(const std::vector<FrameId>& first_frames) {
  TextTable shown;
  std::vector<std::vector<std::size_t>> sharers;
  for (std::size_t function = 0; function < names_.size(); ++function) {
    const ReadableName& readable = names_[function];
    if (readable.name.empty()) continue;
    const std::uint32_t key = shown.intern(readable.name + '\n' + readable.module);
    sharers.resize(shown.size());
    sharers[key].push_back(function);
  }
  for (const std::vector<std::size_t>& functions : sharers) {
    if (functions.size() < 2) continue;
    share_only_position(functions, names_, [&](std::size_t function) { return frames_[first_frames[function]]; });
    std::map<Definition, std::vector<std::size_t>> definitions;
    for (const std::size_t function : functions)
      definitions[definition_of(frames_[first_frames[function]], names_[function])].push_back(function);
    if (definitions.size() < 2) continue;
    const bool files_differ = definitions.begin()->first.file_name != definitions.rbegin()->first.file_name;
    std::map<std::string_view, int> seen_in_file;
    for (const auto& [definition, same] : definitions) {
      const std::string suffix = suffix_for(definition.file_name, files_differ, ++seen_in_file[definition.file_name]);
      for (const std::size_t function : same) names_[function].name += suffix;
    }
  }
}

void ReadableFunctions::restore_managed_positions(const std::vector<FrameId>& first_frames) {
  for (std::size_t function = 0; function < names_.size(); ++function) {
    const Frame frame = frames_[first_frames[function]];
    if (!has_position_from_pdb(frame)) continue;
    names_[function].file = frame.file;
    names_[function].line = frame.first_line;
  }
}

// A file keeps as much of its folder as it takes to differ from the others, since rows by file must not merge every
// index.js. Mostly that is none.
void ReadableFunctions::shorten_files() {
  for (const ReadableName& readable : names_) {
    if (!readable.file.empty()) short_files_.try_emplace(readable.file);
  }
  std::vector<std::string_view> unsettled;
  unsettled.reserve(short_files_.size());
  for (const auto& entry : short_files_) unsettled.emplace_back(entry.first);
  constexpr int most_parts = 16;
  for (int parts = 1; !unsettled.empty(); ++parts) {
    std::map<std::string_view, int> sharers;
    for (const std::string_view path : unsettled) ++sharers[path_ending(path, parts)];
    std::erase_if(unsettled, [&](std::string_view path) {
      const std::string_view ending = path_ending(path, parts);
      short_files_.find(path)->second = parts < most_parts ? ending : path;
      return sharers[ending] == 1 || ending == path || parts == most_parts;
    });
  }
}

Frame ReadableFunctions::operator[](FrameId id) const {
  Frame frame = frames_[id];
  const std::size_t function = index_of(frames_.function_of(id));
  if (function >= names_.size() || names_[function].name.empty()) return frame;
  const auto short_file = [this](std::string_view path) {
    const auto found = short_files_.find(path);
    return found == short_files_.end() ? path : std::string_view(found->second);
  };
  const ReadableName& readable = names_[function];
  frame.name = readable.name;
  frame.signature = readable.signature;
  frame.module = readable.module;
  frame.name_has_module = false;
  frame.file = short_file(readable.file);
  frame.first_line = readable.line;
  frame.column = readable.column;
  frame.line_file = short_file(frame.line_file);
  return frame;
}

}  // namespace t2s
