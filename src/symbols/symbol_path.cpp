#include "trace2speedscope/symbols/symbol_path.hpp"

#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {
namespace {

bool is_url(std::string_view text) {
  return to_lower(text).starts_with("http://") || to_lower(text).starts_with("https://");
}

// `shared_cache` is set by a cache entry, for the entries after it.
void add_entry(std::string_view entry, const std::string& default_cache, std::string& shared_cache, SymbolPath& path) {
  const std::vector<std::string_view> parts = split(entry, '*');
  const std::string keyword = parts.size() > 1 ? to_lower(parts.front()) : "";
  // The keyword is no location, and neither is the name of the library in symsrv*symsrv.dll*STORE.
  std::size_t index = keyword == "srv" || keyword == "cache" || keyword == "debuginfod" ? 1 : 0;
  if (keyword == "symsrv") index = 2;
  std::string cache;
  for (; index < parts.size(); ++index) {
    std::string_view part = trim(parts[index]);
    if (!is_url(part)) {
      const std::string& folder = path.folders.emplace_back(part.empty() ? default_cache : part);
      if (cache.empty()) cache = folder;
      continue;
    }
    remove_suffix(part, "/");
    if (cache.empty()) cache = path.folders.emplace_back(shared_cache);
    (keyword == "debuginfod" ? path.debuginfod_servers : path.servers).push_back({std::string(part), cache});
  }
  if (keyword == "cache") shared_cache = cache;
}

}  // namespace

SymbolPath parse_symbol_path(const SymbolOptions& options) {
  SymbolPath path;
  std::string shared_cache = options.default_cache;
  for (const std::string& list : options.paths) {
    // A folder's own name may hold the characters of the syntax.
    if (path_kind(list) != PathKind::missing) {
      path.folders.push_back(list);
      continue;
    }
    for (const std::string_view entry : split(list, ';')) {
      if (!trim(entry).empty()) add_entry(trim(entry), options.default_cache, shared_cache, path);
    }
  }
  if (options.offline) return {std::move(path.folders), {}, {}};
  return path;
}

}  // namespace t2s
