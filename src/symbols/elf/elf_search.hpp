// Looks for one build of an ELF file: in the trace's archive, on this machine, in the folders of --symbols, and last on
// its servers.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "elf_file.hpp"
#include "elf_places.hpp"
#include "symbols/symbol_download.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/symbols/symbol_path.hpp"

namespace t2s::elf {

// What a file has to hold to end a search.
enum class Part : std::uint8_t { code, symbol_table, debug_info, debug_frame, shared_debug_info };

bool has_part(const ElfFile& file, Part part);

// The files that it returns last as long as it does.
class ElfSearch {
 public:
  ElfSearch(const SymbolOptions& options, const Bundle& bundle, const std::string& trace_path, Diagnostics& diagnostics,
            DownloadProgress progress);

  // On the machine that recorded, a file of another build at the recorded path is worth a warning.
  void set_recording_machine(bool is_this_one) { is_recording_machine_ = is_this_one; }

  const ElfFile* find_here(const Wanted& wanted, Part part);
  // The same, and then on the servers.
  const ElfFile* find(const Wanted& wanted, Part part);
  // Only in --symbols, and with a warning, since nothing shows that it is the right build.
  const ElfFile* find_by_name(const Wanted& wanted);
  // Fetches into the caches those that are not here.
  void download(std::span<const Wanted> wanted, Part part);
  // Says why a file that a search met was passed over, if it did meet one.
  void warn_of_other_build(const Wanted& wanted);

  // Null if there is no ELF file, and with a warning if it is damaged.
  const ElfFile* open(const std::string& path);
  const ElfFile* open(const std::string& name, const std::function<std::shared_ptr<const Storage>()>& storage);
  // Warns once for each file and part.
  void skip(const std::string& file, std::string_view part, std::string_view cause);

  // Those of --symbols, any of which may be a file, and then those that the trace and perf have.
  [[nodiscard]] const std::vector<std::string>& named_folders() const { return path_.folders; }
  [[nodiscard]] std::vector<std::string> all_folders() const;
  [[nodiscard]] bool has_servers() const { return !servers_.empty(); }

 private:
  struct Server {
    Server(const SymbolServer& where, bool debuginfod, int timeout_seconds)
        : cache(where.cache), is_debuginfod(debuginfod), downloader(where, timeout_seconds) {}
    std::string cache;
    bool is_debuginfod;
    Downloader downloader;
  };

  bool accepts(const ElfFile* file, const Wanted& wanted, Part part, bool expects_match);
  const ElfFile* first_of(const std::vector<std::string>& paths, const Wanted& wanted, Part part, bool expects_match);
  const ElfFile* find_in_archive(const Wanted& wanted, Part part);
  const ElfFile* find_under_any_name(const Wanted& wanted, Part part);

  SymbolPath path_;
  std::string perf_cache_;
  std::vector<std::string> trace_folders_;
  Listing archive_;
  Diagnostics& diagnostics_;
  DownloadProgress progress_;
  bool is_recording_machine_ = false;
  std::deque<Server> servers_;
  std::map<std::string, std::unique_ptr<ElfFile>> opened_;
  std::optional<std::multimap<std::string, std::string>> paths_by_id_;       // of the files in the named folders
  std::map<std::string, std::pair<std::string, std::string>> other_builds_;  // file and cause, by the wanted path
  std::set<std::string> warned_;
  std::set<std::pair<std::string, FileRole>> asked_for_;
};

}  // namespace t2s::elf
