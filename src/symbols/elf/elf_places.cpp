#include "elf_places.hpp"

#include <algorithm>
#include <array>

#include "build_id.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s::elf {
namespace {

constexpr std::string_view debug_root = "/usr/lib/debug";

// These characters would make it a path, or on Windows a stream or a pattern.
bool is_plain_name(std::string_view name) {
  constexpr std::size_t longest = 240;
  return !name.empty() && name.size() <= longest && name != "." && name != ".." &&
         name.find_first_of("/\\:*?\"<>|") == npos && printable(name) == name;
}

// An absolute path that cannot lead out of a folder that is put before it.
bool stays_under_root(std::string_view path) {
  if (!remove_prefix(path, "/") || printable(path) != path || contains(path, "\\")) return false;
  const std::vector<std::string_view> names = split(path, '/');
  return std::none_of(names.begin(), names.end(), [](std::string_view name) { return name.empty() || name == ".."; });
}

}  // namespace

std::string Wanted::file_name() const { return is_plain_name(base_name(path)) ? std::string(base_name(path)) : ""; }

std::vector<std::string> Wanted::names() const {
  std::vector<std::string> all;
  if (const std::string name = file_name(); !name.empty()) all = {name, name + ".debug", name + ".dbg"};
  if (is_plain_name(link_name) && std::find(all.begin(), all.end(), link_name) == all.end()) all.push_back(link_name);
  return all;
}

// What looks like a file under /proc, /sys or /dev may block or act when it is read, and under /net and /afs the system
// mounts whichever host the next name is.
bool is_ordinary_path(std::string_view path) {
  constexpr std::array<std::string_view, 6> special{"/proc/", "/sys/", "/dev/", "/net/", "/afs/", "/./"};
  return !contains(path_separators(), "\\") && stays_under_root(path) &&
         (path.starts_with("/dev/shm/") || std::none_of(special.begin(), special.end(), [&](std::string_view start) {
            return path.starts_with(start);
          }));
}

std::string without_detours(std::string_view path) {
  std::vector<std::string> names;
  for (const std::string_view name : split(path, '/')) {
    if (name == ".." && !names.empty() && !names.back().empty() && names.back() != "..") {
      names.pop_back();
    } else if (name != "." && (!name.empty() || (names.empty() && path.starts_with('/')))) {
      names.emplace_back(name);
    }
  }
  return join(names, "/");
}

std::vector<std::string> paths_by_build_id(const std::string& folder, const std::string& build_id) {
  std::vector<std::string> paths;
  if (build_id.empty() || folder.empty()) return paths;
  const std::string tree = file_name_of(folder) == ".build-id" ? folder : join_path(folder, ".build-id");
  for (const std::string& id : build_id_spellings(build_id)) {
    const std::string entry = formatted("{}/{}/{}", tree, id.substr(0, 2), id.substr(2));
    for (const char* ending : {"/elf", "/vdso", "", "/debug", ".debug"}) paths.push_back(entry + ending);
  }
  return paths;
}

std::vector<std::string> paths_under_root(const std::string& root, const Wanted& wanted) {
  const bool is_own_root = root.empty() || root == "/";
  std::vector<std::string> paths;
  if (is_own_root ? is_ordinary_path(wanted.path) : stays_under_root(wanted.path)) {
    const std::string folder = wanted.path.substr(0, wanted.path.rfind('/'));
    for (const std::string& name : wanted.names()) {
      paths.push_back(formatted("{}{}/{}", root, folder, name));
      paths.push_back(formatted("{}{}/.debug/{}", root, folder, name));
      paths.push_back(formatted("{}{}{}/{}", root, debug_root, folder, name));
    }
  }
  for (std::string& path : paths_by_build_id(formatted("{}{}", root, debug_root), wanted.build_id))
    paths.push_back(std::move(path));
  return paths;
}

std::vector<std::string> paths_in_folder(const std::string& folder, const Wanted& wanted) {
  std::vector<std::string> paths;
  for (const std::string& name : wanted.names()) {
    paths.push_back(join_path(folder, name));
    paths.push_back(join_path(join_path(folder, ".debug"), name));
  }
  if (wanted.build_id.empty()) return paths;
  for (const FileRole role : {FileRole::binary, FileRole::debug}) {
    if (const auto key = key_in_store(wanted, role)) paths.push_back(join_path(folder, *key));
    for (const std::string& id : build_id_spellings(wanted.build_id)) {
      // Our own cache has a folder for each file, where debuginfod's has the file.
      paths.push_back(join_path(folder, key_in_debuginfod(id, role)));
      paths.push_back(join_path(paths.back(), "elf"));
    }
  }
  return paths;
}

// The keys are those of SSQP_Key_Conventions.md in dotnet/symstore.
std::optional<std::string> key_in_store(const Wanted& wanted, FileRole role) {
  const std::string id = padded_build_id(wanted.build_id);
  if (role == FileRole::debug) return formatted("_.debug/elf-buildid-sym-{}/_.debug", id);
  if (wanted.file_name().empty()) return std::nullopt;
  return formatted("{0}/elf-buildid-{1}/{0}", to_lower(wanted.file_name()), id);
}

std::string key_in_debuginfod(const std::string& build_id, FileRole role) {
  return formatted("{}/{}", build_id, role == FileRole::debug ? "debuginfo" : "executable");
}

}  // namespace t2s::elf
