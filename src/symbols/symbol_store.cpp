#include "symbol_store.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/listing.hpp"

namespace t2s {
namespace {

// Windows ignores letter case, so stores that were made there are inconsistent in it.
std::optional<std::string> find_in_any_case(const std::string& folder, const std::vector<std::string>& names) {
  std::string path = folder;
  for (const std::string& name : names) {
    if (path_kind(join_path(path, name)) != PathKind::missing) {
      path = join_path(path, name);
      continue;
    }
    const Listing listing = folder_members(path);
    const std::vector<const Member*> found = listing.named(name);
    if (found.empty()) return std::nullopt;
    path = join_path(path, found.back()->name);
  }
  return path;
}

bool is_safe_name(std::string_view name, std::string_view ending) {
  constexpr std::size_t longest = 200;
  return name.size() <= longest && to_lower(name).ends_with(ending) && !name.starts_with('.') &&
         name.find_first_of("/\\:*?\"<>|#") == npos && printable(name) == name;
}

Error other_build(std::string_view found, std::string_view wanted) {
  return Error(formatted("it does not match the trace, being of another build ({}, not {})", found, wanted));
}

}  // namespace

bool is_safe_pdb_name(std::string_view name) { return is_safe_name(name, ".pdb"); }

bool is_safe_assembly_name(std::string_view name) { return is_safe_name(name, ".dll") || is_safe_name(name, ".exe"); }

bool is_safe_local_path(std::string_view path) {
  if (printable(path) != path) return false;
  if (contains(path_separators(), "\\"))
    return path.size() > 3 && is_letter(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
  // Under /net and /afs the system mounts whichever host the next name is.
  if (!remove_prefix(path, "/") || path.starts_with("net/") || path.starts_with("afs/")) return false;
  const std::vector<std::string_view> names = split(path, '/');
  return std::none_of(names.begin(), names.end(),
                      [](std::string_view name) { return name.empty() || name == "." || name == ".."; });
}

std::string store_key(const PdbIdentity& pdb) { return formatted("{}{:X}", pdb.guid, pdb.age); }

std::string store_folder(const std::string& store, const PdbIdentity& pdb) {
  return join_path(join_path(store, pdb.name), store_key(pdb));
}

std::string first_tier_of(const std::string& name) { return name.substr(0, 2); }

std::optional<std::string> find_in_folder(const std::string& folder, const std::string& name) {
  if (equal_any_case(file_name_of(folder), name) && path_kind(folder) == PathKind::file) return folder;
  return find_in_any_case(folder, {name});
}

std::vector<std::string> find_in_store(const std::string& store, const PdbIdentity& pdb) {
  const std::string& name = pdb.name;
  const std::string key = store_key(pdb);
  // PerfView writes the age in decimal.
  const std::string decimal_key = pdb.guid + std::to_string(pdb.age);
  const std::vector<std::vector<std::string>> layouts{
      {name, key, name}, {name, decimal_key, name}, {first_tier_of(name), name, key, name}};
  std::vector<std::string> paths;
  if (const std::optional<std::string> path = find_in_folder(store, name)) paths.push_back(*path);
  for (const std::vector<std::string>& layout : layouts) {
    if (const std::optional<std::string> path = find_in_any_case(store, layout)) paths.push_back(*path);
  }
  return paths;
}

Pdb open_windows_pdb(std::shared_ptr<const Storage> storage, const PdbIdentity& wanted) {
  const MsfFile file(std::move(storage));
  const PdbIdentity found = file.identity();
  if (found.guid != wanted.guid || found.age != wanted.age) throw other_build(store_key(found), store_key(wanted));
  return Pdb(file);
}

PortablePdb open_portable_pdb(const Storage& storage, const PdbIdentity& wanted) {
  const std::string found = PortablePdb::guid_of(storage);
  if (found != wanted.guid) throw other_build(found, wanted.guid);
  return PortablePdb(storage);
}

}  // namespace t2s
