// Where to look for symbols. The syntax is that of _NT_SYMBOL_PATH: entries divided by semicolons, each of them DIR,
// cache*DIR, srv*[CACHE*]...STORE or debuginfod*[CACHE*]URL.
#pragma once

#include <string>
#include <vector>

namespace t2s {

struct SymbolOptions {
  // Each is a folder, a store, or a list in the syntax of _NT_SYMBOL_PATH.
  std::vector<std::string> paths;
  // For a server that is named with no cache.
  std::string default_cache;
  bool offline = false;
  // A server that connects or sends nothing for this long is given up.
  int timeout_seconds = 15;
  // Where perf keeps copies of the binaries that it recorded, which is usually ~/.debug.
  std::string perf_cache{};
};

struct SymbolServer {
  std::string url;
  std::string cache;
};

struct SymbolPath {
  std::vector<std::string> folders;
  std::vector<SymbolServer> servers;
  std::vector<SymbolServer> debuginfod_servers;
};

SymbolPath parse_symbol_path(const SymbolOptions& options);

}  // namespace t2s
