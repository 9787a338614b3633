// Downloads files from a symbol server into the store that is its cache.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "http_client.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"
#include "trace2speedscope/symbols/symbol_path.hpp"

namespace t2s {

using DownloadProgress = std::function<void(std::size_t done, std::size_t total)>;

struct ServerFile {
  std::string name;  // for messages
  // Where it goes in the cache. A miss is remembered in the same folder, so no other file may have that one.
  std::string folder;
  std::string file_name;
  // What to ask for, in order. The second list is for a store that has two tiers.
  std::vector<std::string> url_paths;
  std::vector<std::string> two_tier_paths;
  // Throws unless the file at the path is the one that is wanted.
  std::function<void(const std::string& path)> check;
};

class Downloader {
 public:
  Downloader(SymbolServer server, int timeout_seconds);

  // Fetches several at once, and returns the indexes of those that are then in the cache. The first trouble with a
  // server is a warning, which counts the files by `noun`.
  std::vector<std::size_t> fetch_all(const std::vector<ServerFile>& files, std::string_view noun,
                                     Diagnostics& diagnostics, const DownloadProgress& progress);

 private:
  bool fetch(const ServerFile& file);
  bool try_paths(const ServerFile& file, const std::vector<std::string>& url_paths, std::optional<int>& refusal);
  bool is_two_tier(const std::string& folder, std::optional<int>& refusal);

  SymbolServer server_;
  HttpClient http_;
  std::mutex index_mutex_;
  std::optional<int> index_status_;
  bool warned_ = false;
};

// Returns those that are then in the cache.
std::vector<PdbIdentity> download_pdbs(const SymbolServer& server, const std::vector<PdbIdentity>& wanted,
                                       int timeout_seconds, Diagnostics& diagnostics, const DownloadProgress& progress);

}  // namespace t2s
