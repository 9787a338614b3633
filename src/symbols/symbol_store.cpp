#include "symbol_store.hpp"

#include <optional>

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

}  // namespace

bool is_safe_pdb_name(std::string_view name) {
  constexpr std::size_t longest = 200;
  return name.size() <= longest && to_lower(name).ends_with(".pdb") && !name.starts_with('.') &&
         name.find_first_of("/\\:*?\"<>|#") == npos && printable(name) == name;
}

std::string store_key(const PdbIdentity& pdb) { return formatted("{}{:X}", pdb.guid, pdb.age); }

std::string store_folder(const std::string& store, const PdbIdentity& pdb) {
  return join_path(join_path(store, pdb.name), store_key(pdb));
}

std::string first_tier_of(const std::string& name) { return name.substr(0, 2); }

std::vector<std::string> find_in_store(const std::string& store, const PdbIdentity& pdb) {
  const std::string& name = pdb.name;
  const std::string key = store_key(pdb);
  // PerfView writes the age in decimal.
  const std::string decimal_key = pdb.guid + std::to_string(pdb.age);
  const std::vector<std::vector<std::string>> layouts{
      {name}, {name, key, name}, {name, decimal_key, name}, {first_tier_of(name), name, key, name}};
  std::vector<std::string> paths;
  for (const std::vector<std::string>& layout : layouts) {
    if (const std::optional<std::string> path = find_in_any_case(store, layout)) paths.push_back(*path);
  }
  return paths;
}

void check_identity(const MsfFile& file, const PdbIdentity& wanted) {
  const PdbIdentity found = file.identity();
  if (found.guid == wanted.guid && found.age == wanted.age) return;
  throw Error(formatted("it does not match the trace, being of another build ({}, not {})", store_key(found),
                        store_key(wanted)));
}

}  // namespace t2s
