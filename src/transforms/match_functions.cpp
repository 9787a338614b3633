#include "trace2speedscope/transforms/match_functions.hpp"

#include <compare>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "trace2speedscope/names/compiler_numbers.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// They sort in the order of the source, as far as names and positions tell it.
struct Version {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::size_t name_length = 0;  // so that 9 comes before 10
  std::string name;
  std::string module;

  [[nodiscard]] auto tied() const { return std::tie(file, line, column, name_length, name, module); }
  bool operator<(const Version& other) const { return tied() < other.tied(); }
  bool operator==(const Version&) const = default;
};

Version version_of(const Frame& frame) {
  return {std::string(frame.file), frame.first_line,        frame.column,
          frame.name.size(),       std::string(frame.name), std::string(frame.module)};
}

std::set<Version> versions_in(const StackSource& source) {
  const FrameFlags used = used_frames(source);
  std::set<Version> versions;
  for (std::size_t id = 0; id < used.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    if (used[id] && frame.has_name && frame.kind != FrameKind::marker) versions.insert(version_of(frame));
  }
  return versions;
}

// Functions that only one side has, and that are alike but for their numbers.
struct Unmatched {
  std::vector<Version> before;
  std::vector<Version> after;
};

using Renames = std::map<Version, Version>;

// Where the sides have not as many, nothing says which is which. Those of one name are then compared as their sum.
void sum_by_name(const Unmatched& unmatched, Renames& renames) {
  std::map<std::string_view, const Version*> first_after;
  for (const Version& version : unmatched.after) first_after.try_emplace(version.name, &version);
  std::set<std::string_view> in_both;
  for (const Version& version : unmatched.before) {
    if (first_after.contains(version.name)) in_both.insert(version.name);
  }
  for (const std::vector<Version>* side : {&unmatched.before, &unmatched.after}) {
    for (const Version& version : *side) {
      if (in_both.contains(version.name)) renames[version] = *first_after[version.name];
    }
  }
}

void rename_versions(StackSource& source, const Renames& renames) {
  map_frames(source, [&](FrameId /*id*/, Frame frame, std::string& /*buffer*/) {
    const auto found = renames.find(version_of(frame));
    if (found == renames.end()) return frame;
    frame.name = found->second.name;
    frame.file = found->second.file;
    frame.first_line = found->second.line;
    frame.column = found->second.column;
    return frame;
  });
}

}  // namespace

void match_renumbered_functions(StackSource& before, StackSource& after) {
  const std::set<Version> old_versions = versions_in(before);
  const std::set<Version> new_versions = versions_in(after);
  std::map<std::pair<std::string, std::string>, Unmatched> alike;
  // A readable name has no numbers of a compiler, so one that is left in it tells two functions apart.
  const auto key_of = [&](const Version& version) {
    return std::pair(version.module, after.view == View::raw ? without_compiler_numbers(version.name) : version.name);
  };
  for (const Version& version : old_versions) {
    if (!new_versions.contains(version)) alike[key_of(version)].before.push_back(version);
  }
  for (const Version& version : new_versions) {
    if (!old_versions.contains(version)) alike[key_of(version)].after.push_back(version);
  }
  Renames renames;
  for (const auto& [key, unmatched] : alike) {
    if (unmatched.before.size() != unmatched.after.size()) {
      sum_by_name(unmatched, renames);
      continue;
    }
    for (std::size_t index = 0; index < unmatched.before.size(); ++index)
      renames[unmatched.before[index]] = unmatched.after[index];
  }
  if (renames.empty()) return;
  rename_versions(before, renames);
  rename_versions(after, renames);
}

}  // namespace t2s
