#include "symbol_store.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/child_process.hpp"

namespace t2s {
namespace {

constexpr std::size_t downloads_at_once = 4;
constexpr std::int64_t seconds_to_remember_a_miss = std::int64_t{24} * 60 * 60;

std::string url_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_';
    encoded += plain ? std::string(1, c) : formatted("%{:02X}", static_cast<std::uint8_t>(c));
  }
  return encoded;
}

// A URL may hold a password, which has no place in a message.
std::string shown_url(std::string_view url) {
  const std::size_t host = url.find("//") + 2;
  const std::size_t at = url.substr(0, url.find('/', host)).rfind('@');
  return at == npos ? std::string(url) : std::string(url.substr(0, host)).append(url.substr(at + 1));
}

class Downloader {
 public:
  Downloader(const SymbolServer& server, int timeout_seconds)
      : server_(server), timeout_(std::to_string(timeout_seconds)) {}

  // Returns false if the server does not have it, and throws for any other failure.
  bool fetch(const PdbIdentity& pdb) {
    const std::string folder = store_folder(server_.cache, pdb);
    const std::string miss = join_path(folder, formatted("missing-{:016x}", hash_text(server_.url)));
    if (const auto age = seconds_since_modified(miss); age && *age < seconds_to_remember_a_miss) return false;
    if (given_up_) throw Error("it was given up");
    make_folders(folder);
    const TemporaryPath download(absolute_path(folder));
    const std::string status = run_curl(pdb, download.path());
    if (status == "404" || status == "410" || status == "403") {
      OutputFile(miss).commit();
      return false;
    }
    if (status != "200") throw Error(formatted("it answered with HTTP status {}", status));
    try {
      const MsfFile file(open_storage(download.path()));
      check_identity(file, pdb);
      [[maybe_unused]] const Pdb whole(file);
    } catch (const Error& error) {
      throw Error("its answer was not kept: " + error.message());
    }
    // Only a whole, checked file gets the name, so two runs can share the cache.
    replace_file(download.path(), join_path(folder, pdb.name));
    return true;
  }

 private:
  // Returns the HTTP status.
  std::string run_curl(const PdbIdentity& pdb, const std::string& path) {
    const std::string name = url_encoded(pdb.name);
    try {
      ChildProcess curl({"curl",
                         "--disable",
                         "--silent",
                         "--show-error",
                         "--globoff",
                         "--location",
                         "--max-redirs",
                         "5",
                         "--proto",
                         "=http,https",
                         "--proto-redir",
                         "=http,https",
                         "--connect-timeout",
                         timeout_,
                         "--speed-time",
                         timeout_,
                         "--speed-limit",
                         "1000",
                         "--max-time",
                         "1800",
                         "--max-filesize",
                         std::to_string(4 * limits::gibibyte),
                         "--user-agent",
                         "Microsoft-Symbol-Server/10.0.0.0",
                         "--write-out",
                         "%{http_code}",
                         "--output",
                         path,
                         "--url",
                         formatted("{}/{}/{}/{}", server_.url, name, store_key(pdb), name)},
                        ChildProcess::Streams::captured);
      std::string status(3, '\0');
      status.resize(curl.output().read(status));
      const int result = curl.wait();
      // curl's codes for a proxy or host that cannot be found or reached, and for certificates that are refused or
      // cannot be read. Code 28 is a time-out, which may be one file's fault.
      for (const int lasting : {5, 6, 7, 97, 35, 51, 60, 77}) {
        if (result == lasting) given_up_ = true;
      }
      if (result == 28 && ++time_outs_in_a_row_ > 1) given_up_ = true;
      if (result == 0) time_outs_in_a_row_ = 0;
      if (result != 0) throw Error(std::string(split(curl.error_text(), '\n').front()));
      return status;
    } catch (const Error& error) {
      if (contains(error.message(), "cannot start")) given_up_ = true;
      throw;
    }
  }

  const SymbolServer& server_;
  std::string timeout_;
  std::atomic<bool> given_up_ = false;
  std::atomic<int> time_outs_in_a_row_ = 0;
};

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

void check_identity(const MsfFile& file, const PdbIdentity& wanted) {
  const PdbIdentity found = file.identity();
  if (found.guid == wanted.guid && found.age == wanted.age) return;
  throw Error(formatted("it does not match the trace, being of another build ({}, not {})", store_key(found),
                        store_key(wanted)));
}

std::vector<PdbIdentity> download_pdbs(const SymbolServer& server, const std::vector<PdbIdentity>& wanted,
                                       int timeout_seconds, Diagnostics& diagnostics,
                                       const SymbolFinder::Progress& progress) {
  Downloader downloader(server, timeout_seconds);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t done = 0;
  std::vector<PdbIdentity> fetched;
  Tally failures;
  const auto work = [&] {
    for (std::size_t place = next++; place < wanted.size(); place = next++) {
      bool found = false;
      std::string failure;
      try {
        found = downloader.fetch(wanted[place]);
      } catch (const Error& error) {
        failure = formatted("{}: {}", wanted[place].name, error.message());
      }
      const std::lock_guard lock(mutex);
      if (found) fetched.push_back(wanted[place]);
      if (!failure.empty()) failures.add(failure);
      if (progress) progress(++done, wanted.size());
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min(downloads_at_once, wanted.size()))
    workers.push_back(std::async(std::launch::async, work));
  for (std::future<void>& worker : workers) worker.get();
  if (failures.count > 0) {
    diagnostics.warn(formatted("could not get {} from the symbol server {}; the first was {}",
                               format_count(failures.count, "PDB"), shown_url(server.url), failures.first));
  }
  return fetched;
}

}  // namespace t2s
