#include "jit_names.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {

JitNames::JitNames(const Mappings& mappings, const Listing& companions, ElfFiles* files, Diagnostics& diagnostics)
    : mappings_(mappings),
      companions_(companions),
      files_(files),
      diagnostics_(diagnostics),
      beside_(companions, diagnostics) {}

// On another machine, a file with the same pid in its name is that of some other process.
bool JitNames::may_read_local_files() const { return files_ != nullptr && files_->is_recording_machine(); }

JitDump& JitNames::dump_at(const std::string& path) {
  const auto [entry, is_new] = dumps_.try_emplace(path);
  if (!is_new) return entry->second;
  const std::vector<const Member*> beside = companions_.named(base_name(path));
  if (beside.empty() && (!may_read_local_files() || path_kind(path) != PathKind::file)) return entry->second;
  try {
    Content content = beside.empty() ? Content::open(path) : beside.back()->open(false);
    entry->second.read(content.input());
  } catch (const Error& error) {
    diagnostics_.warn(formatted("cannot read all of {}: {}", base_name(path), error.message()));
  }
  return entry->second;
}

std::string_view JitNames::find_in_maps(std::int64_t pid, std::uint64_t address) {
  return found_in_maps_.find_or_make({static_cast<std::uint64_t>(pid), address}, [&] {
    if (!companions_.named(formatted("perf-{}.map", pid)).empty())
      return beside_.find_compiled(address, pid).value_or("");
    if (!left_behind_ && may_read_local_files()) left_behind_.emplace(folder_members("/tmp"), diagnostics_);
    return left_behind_ ? left_behind_->find_compiled(address, pid).value_or("") : std::string_view();
  });
}

// A dump whose times cannot be compared with the recording's is no better than a map, and perf would use the map.
std::string_view JitNames::find(std::int64_t pid, std::uint64_t address, std::optional<std::uint64_t> time) {
  const std::string* path = mappings_.jit_dump_of(pid);
  if (path != nullptr && time && dump_at(*path).has_monotonic_times()) {
    const std::string_view name = dump_at(*path).find(address, *time);
    return name.empty() ? find_in_maps(pid, address) : name;
  }
  const std::string_view name = find_in_maps(pid, address);
  return name.empty() && path != nullptr ? dump_at(*path).find(address, UINT64_MAX) : name;
}

std::string_view JitNames::find_precompiled(const Mapping& mapping, std::uint64_t address) {
  if (beside_.empty()) return {};
  const FrameLine frame{.address = mapping.offset_of(address), .module = mapping.file->path};
  return beside_.find_precompiled(frame, mapping.file->owner).value_or("");
}

}  // namespace t2s::perf
