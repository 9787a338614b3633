#include "elf_search.hpp"

#include <utility>

#include "build_id.hpp"
#include "symbols/whole_storage.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::elf {
namespace {

// A recording of a whole machine has more modules than a process may have open files, and each is read only a few
// times.
class ReopenedFile : public Storage {
 public:
  explicit ReopenedFile(std::string path) : path_(std::move(path)), size_(open_storage(path_)->size()) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    const std::shared_ptr<const Storage> file = open_storage(path_);
    if (file->size() != size_) throw Error("it changed while it was read");
    return file->read_at(offset, buffer);
  }

 private:
  std::string path_;
  std::uint64_t size_;
};

std::string other_build(const ElfFile& file, const Wanted& wanted) {
  if (wanted.build_id.empty()) return "it does not match the binary, whose debug link has another checksum";
  return formatted("it does not match the trace, being of another build ({}, not {})",
                   file.build_id().empty() ? "no build id" : file.build_id(), wanted.build_id);
}

std::optional<ServerFile> file_on_server(const std::string& cache, bool is_debuginfod, const Wanted& wanted,
                                         FileRole role) {
  const auto check = [&wanted](const std::string& path) {
    const ElfFile file(open_storage(path), path);
    if (!is_same_build(file.build_id(), wanted.build_id)) throw Error(other_build(file, wanted));
  };
  const std::string name = formatted("{} ({})", base_name(wanted.path), wanted.build_id);
  if (is_debuginfod) {
    const std::string key = key_in_debuginfod(build_id_spellings(wanted.build_id).front(), role);
    return ServerFile{name, join_path(cache, key), "elf", {formatted("buildid/{}", key)}, {}, check};
  }
  const std::optional<std::string> key = key_in_store(wanted, role);
  if (!key) return std::nullopt;
  std::vector<std::string> parts;
  for (const std::string_view part : split(*key, '/')) parts.push_back(url_encoded(part));
  return ServerFile{name, join_path(cache, folder_of(*key)), file_name_of(*key), {join(parts, "/")}, {}, check};
}

}  // namespace

bool has_part(const ElfFile& file, Part part) {
  switch (part) {
    case Part::code: return file.has_code();
    case Part::symbol_table: return file.section(SectionType::symbols) != nullptr;
    case Part::debug_info: return file.section(".debug_info") != nullptr;
    case Part::debug_frame: return file.section(".debug_frame") != nullptr;
    case Part::shared_debug_info: break;
  }
  return true;
}

ElfSearch::ElfSearch(const SymbolOptions& options, const Bundle& bundle, const std::string& trace_path,
                     Diagnostics& diagnostics, DownloadProgress progress)
    : path_(parse_symbol_path(options)),
      perf_cache_(options.perf_cache),
      archive_(bundle.from_archive ? bundle.companions : Listing()),
      diagnostics_(diagnostics),
      progress_(std::move(progress)) {
  if (!trace_path.empty()) trace_folders_ = {folder_of(trace_path), join_path(folder_of(trace_path), "symbols")};
  for (const SymbolServer& server : path_.debuginfod_servers)
    servers_.emplace_back(server, true, options.timeout_seconds);
  for (const SymbolServer& server : path_.servers) servers_.emplace_back(server, false, options.timeout_seconds);
}

std::vector<std::string> ElfSearch::all_folders() const {
  std::vector<std::string> folders = path_.folders;
  folders.insert(folders.end(), trace_folders_.begin(), trace_folders_.end());
  if (!perf_cache_.empty()) folders.push_back(perf_cache_);
  return folders;
}

void ElfSearch::skip(const std::string& file, std::string_view part, std::string_view cause) {
  const std::string subject = formatted("skipped the {} in {}", part, file);
  if (warned_.insert(subject).second) diagnostics_.warn(formatted("{}: {}", subject, cause));
}

// A pipe or a device is never opened, since that could wait for ever.
const ElfFile* ElfSearch::open(const std::string& path) {
  if (path_kind(path) != PathKind::file) return nullptr;
  return open(path, [&] { return std::make_shared<ReopenedFile>(path); });
}

const ElfFile* ElfSearch::open(const std::string& name,
                               const std::function<std::shared_ptr<const Storage>()>& storage) {
  const auto [known, is_new] = opened_.try_emplace(name);
  try {
    if (const auto bytes = is_new ? storage() : nullptr; bytes && ElfFile::has_signature(*bytes))
      known->second = std::make_unique<ElfFile>(bytes, name);
  } catch (const Error& error) {
    skip(name, "symbols", error.message());
  }
  return known->second.get();
}

bool ElfSearch::accepts(const ElfFile* file, const Wanted& wanted, Part part, bool expects_match) {
  if (file == nullptr || !has_part(*file, part)) return false;
  try {
    if (wanted.build_id.empty() ? file->checksum() == wanted.checksum
                                : is_same_build(file->build_id(), wanted.build_id))
      return true;
  } catch (const Error& error) {
    skip(file->name(), "symbols", error.message());
    return false;
  }
  if (expects_match) other_builds_.try_emplace(wanted.path, file->name(), other_build(*file, wanted));
  return false;
}

const ElfFile* ElfSearch::first_of(const std::vector<std::string>& paths, const Wanted& wanted, Part part,
                                   bool expects_match) {
  for (const std::string& path : paths) {
    if (const ElfFile* file = open(path); accepts(file, wanted, part, expects_match)) return file;
  }
  return nullptr;
}

const ElfFile* ElfSearch::find_here(const Wanted& wanted, Part part) {
  if (wanted.build_id.empty() && !wanted.checksum) return nullptr;
  const ElfFile* file = find_in_archive(wanted, part);
  const auto look = [&](const std::vector<std::string>& paths, bool expects_match = true) {
    if (file == nullptr) file = first_of(paths, wanted, part, expects_match);
  };
  for (const std::string& folder : all_folders()) look(paths_by_build_id(folder, wanted.build_id));
  for (const std::string& folder : path_.folders) {
    look({folder}, file_name_of(folder) == wanted.file_name());
    look(paths_in_folder(folder, wanted));
    look(paths_under_root(folder, wanted));
  }
  look(paths_under_root({}, wanted), is_recording_machine_);
  for (const std::string& folder : trace_folders_) look(paths_in_folder(folder, wanted));
  if (!wanted.link_folder.empty()) look(paths_in_folder(wanted.link_folder, wanted));
  return file != nullptr ? file : find_under_any_name(wanted, part);
}

const ElfFile* ElfSearch::find_in_archive(const Wanted& wanted, Part part) {
  std::vector<std::string> names = wanted.names();
  if (!wanted.build_id.empty()) names.push_back(formatted("{}.debug", wanted.build_id.substr(2)));
  for (const std::string& name : names) {
    for (const Member* member : archive_.named(name)) {
      const ElfFile* file =
          open(formatted("the archive's {}", member->name), [&] { return whole_storage(member->open(false)); });
      if (accepts(file, wanted, part, true)) return file;
    }
  }
  return nullptr;
}

// A build folder has libz.so where the machine had libz.so.1.3, and a debug file may be called anything.
const ElfFile* ElfSearch::find_under_any_name(const Wanted& wanted, Part part) {
  if (!paths_by_id_) {
    paths_by_id_.emplace();
    for (const std::string& folder : path_.folders) {
      for (const std::string& name : list_folder(folder)) {
        const std::string path = join_path(folder, name);
        try {
          if (path_kind(path) == PathKind::file)
            paths_by_id_->emplace(padded_build_id(ElfFile(open_storage(path), path).build_id()), path);
        } catch (const Error&) {
          continue;  // Nothing says that this file was meant.
        }
      }
    }
  }
  if (wanted.build_id.empty()) return nullptr;
  std::vector<std::string> paths;
  for (auto [entry, end] = paths_by_id_->equal_range(padded_build_id(wanted.build_id)); entry != end; ++entry)
    paths.push_back(entry->second);
  return first_of(paths, wanted, part, false);
}

const ElfFile* ElfSearch::find(const Wanted& wanted, Part part) {
  download({&wanted, 1}, part);
  return find_here(wanted, part);
}

const ElfFile* ElfSearch::find_by_name(const Wanted& wanted) {
  const std::string name(base_name(wanted.path));
  if (name.empty()) return nullptr;
  for (const std::string& folder : path_.folders) {
    const bool is_the_file = file_name_of(folder) == name && path_kind(folder) == PathKind::file;
    const ElfFile* file = open(is_the_file ? folder : join_path(folder, name));
    if (file == nullptr) continue;
    diagnostics_.warn(formatted("has no build id for {}, so its names are wrong unless {} is the very build that ran",
                                name, file->name()));
    return file;
  }
  return nullptr;
}

void ElfSearch::download(std::span<const Wanted> wanted, Part part) {
  const FileRole role = part == Part::code ? FileRole::binary : FileRole::debug;
  std::vector<const Wanted*> missing;
  for (const Wanted& one : wanted) {
    if (!has_servers() || one.build_id.empty() || find_here(one, part) != nullptr) continue;
    // A debug file that is here and lacks .debug_frame, say, is all that a server has.
    if (part != Part::code && find_here(one, Part::debug_info) != nullptr) continue;
    if (asked_for_.emplace(one.build_id, role).second) missing.push_back(&one);
  }
  for (Server& server : servers_) {
    std::vector<ServerFile> files;
    std::vector<std::size_t> owners;
    for (std::size_t index = 0; index < missing.size(); ++index) {
      std::optional<ServerFile> file = file_on_server(server.cache, server.is_debuginfod, *missing[index], role);
      if (!file || open(join_path(file->folder, file->file_name)) != nullptr) continue;
      opened_.erase(join_path(file->folder, file->file_name));
      files.push_back(std::move(*file));
      owners.push_back(index);
    }
    if (files.empty()) continue;
    for (const std::size_t index : server.downloader.fetch_all(files, "ELF file", diagnostics_, progress_))
      missing[owners[index]] = nullptr;
    std::erase(missing, nullptr);
  }
}

void ElfSearch::warn_of_other_build(const Wanted& wanted) {
  if (const auto other = other_builds_.find(wanted.path); other != other_builds_.end())
    skip(other->second.first, "symbols", other->second.second);
}

}  // namespace t2s::elf
