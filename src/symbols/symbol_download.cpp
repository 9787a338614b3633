#include "symbol_download.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "symbol_store.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/threads.hpp"
#include "trace2speedscope/symbols/pdb.hpp"

namespace t2s {
namespace {

constexpr std::size_t downloads_at_once = 4;
constexpr std::int64_t seconds_to_remember_a_miss = std::int64_t{24} * 60 * 60;

constexpr int http_ok = 200;
bool is_not_found(int status) { return status == 404 || status == 410; }
bool is_refusal(int status) { return status == 401 || status == 403; }

Error status_error(int status) {
  return Error(formatted("it answered with HTTP status {}{}", status,
                         is_refusal(status) ? ", so it may need a login, in its URL or in your .curlrc" : ""));
}

// Version 0.1.0 left empty markers, and left them for refusals too, so only one with content is believed.
bool is_recent_miss(const std::string& marker) {
  const std::optional<std::int64_t> age = seconds_since_modified(marker);
  return age && *age < seconds_to_remember_a_miss && open_storage(marker)->size() > 0;
}

void remember_miss(const std::string& marker) {
  OutputFile file(marker);
  file.write("not found\n");
  file.commit();
}

// A server on Windows ignores letter case. Any other has the case of the tool that filled it, which is often lower.
std::vector<std::string> url_paths_for(const PdbIdentity& pdb, bool two_tier) {
  const std::string key = store_key(pdb);
  std::vector<std::pair<std::string, std::string>> spellings{
      {pdb.name, key}, {to_lower(pdb.name), to_lower(key)}, {pdb.name, to_lower(key)}};
  // The key of .NET's own tools is in lower case up to the age.
  if (pdb.is_portable())
    spellings.insert(spellings.begin(), {to_lower(pdb.name), to_lower(pdb.guid) + key.substr(pdb.guid.size())});
  std::vector<std::string> paths;
  for (const auto& [name, cased_key] : spellings) {
    std::string path = formatted("{0}/{1}/{0}", url_encoded(name), cased_key);
    if (two_tier) path.insert(0, url_encoded(first_tier_of(name)) + "/");
    if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(std::move(path));
  }
  return paths;
}

void check_pdb(const std::string& path, const PdbIdentity& wanted) {
  if (wanted.is_portable()) {
    open_portable_pdb(*open_storage(path), wanted);
  } else {
    open_windows_pdb(open_storage(path), wanted);
  }
}

bool is_there(int status, std::optional<int>& refusal) {
  if (status != http_ok && !is_refusal(status) && !is_not_found(status)) throw status_error(status);
  if (is_refusal(status)) refusal = status;
  return status == http_ok;
}

}  // namespace

Downloader::Downloader(SymbolServer server, int timeout_seconds)
    : server_(std::move(server)), http_(server_.url, timeout_seconds) {}

// Returns false if the server says that it does not have the file, and throws for any other failure.
bool Downloader::fetch(const ServerFile& file) {
  const std::string marker = join_path(file.folder, formatted("missing-{:016x}", hash_text(server_.url)));
  if (is_recent_miss(marker)) return false;
  remove_file(marker);
  make_folders(file.folder);

  // Storage services answer 403 for a file that they lack, so the other paths are tried before it counts.
  std::optional<int> refusal;
  if (try_paths(file, file.url_paths, refusal)) return true;
  if (!file.two_tier_paths.empty() && is_two_tier(file.folder, refusal) &&
      try_paths(file, file.two_tier_paths, refusal))
    return true;
  if (refusal) throw status_error(*refusal);
  remember_miss(marker);
  return false;
}

bool Downloader::try_paths(const ServerFile& file, const std::vector<std::string>& url_paths,
                           std::optional<int>& refusal) {
  for (const std::string& url_path : url_paths) {
    const TemporaryPath download(file.folder);
    if (!is_there(http_.get(url_path, download.path()), refusal)) continue;
    try {
      file.check(download.path());
    } catch (const Error& error) {
      throw Error("its answer was not kept: " + error.message());
    }
    // Only a whole, checked file gets the name, so two programs can share the cache.
    replace_file(download.path(), join_path(file.folder, file.file_name));
    return true;
  }
  return false;
}

// A store with two tiers has index2.txt at its root. The server is asked once, and only after a miss.
bool Downloader::is_two_tier(const std::string& folder, std::optional<int>& refusal) {
  const std::lock_guard lock(index_mutex_);
  if (!index_status_) index_status_ = http_.get("index2.txt", TemporaryPath(folder).path());
  return is_there(*index_status_, refusal);
}

std::vector<std::size_t> Downloader::fetch_all(const std::vector<ServerFile>& files, std::string_view noun,
                                               Diagnostics& diagnostics, const DownloadProgress& progress) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t done = 0;
  std::vector<std::size_t> fetched;
  Tally failures;
  run_on_threads(static_cast<unsigned>(std::min(downloads_at_once, files.size())), [&] {
    for (std::size_t index = next++; index < files.size(); index = next++) {
      bool found = false;
      std::string failure;
      try {
        found = fetch(files[index]);
      } catch (const Error& error) {
        failure = formatted("{}: {}", files[index].name, error.message());
      }
      const std::lock_guard lock(mutex);
      if (found) fetched.push_back(index);
      if (!failure.empty()) failures.add(failure);
      if (progress) progress(++done, files.size());
    }
  });
  if (failures.count > 0 && !std::exchange(warned_, true)) {
    diagnostics.warn(formatted("could not get {} from the symbol server {}; the first was {}",
                               format_count(failures.count, noun), without_login(server_.url), failures.first));
  }
  return fetched;
}

std::vector<PdbIdentity> download_pdbs(const SymbolServer& server, const std::vector<PdbIdentity>& wanted,
                                       int timeout_seconds, Diagnostics& diagnostics,
                                       const DownloadProgress& progress) {
  std::vector<ServerFile> files;
  files.reserve(wanted.size());
  for (const PdbIdentity& pdb : wanted) {
    files.push_back({pdb.name, store_folder(server.cache, pdb), pdb.name, url_paths_for(pdb, false),
                     url_paths_for(pdb, true), [&pdb](const std::string& path) { check_pdb(path, pdb); }});
  }
  std::vector<PdbIdentity> fetched;
  for (const std::size_t index : Downloader(server, timeout_seconds).fetch_all(files, "PDB", diagnostics, progress))
    fetched.push_back(wanted[index]);
  return fetched;
}

}  // namespace t2s
