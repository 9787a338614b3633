// The paths under which tools file an ELF binary or its debug information. docs/symbols.md lists them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace t2s::elf {

// One build of one file.
struct Wanted {
  std::string build_id;  // checked
  std::string path{};    // as the trace has it: not to be trusted
  // These come from the binary, once that is found: its debug link, and the folder that it was found in.
  std::string link_name{};
  std::string link_folder{};
  // A binary with no build id knows its debug file only by this.
  std::optional<std::uint32_t> checksum{};

  // The name of the file, or nothing if that is no plain file name.
  [[nodiscard]] std::string file_name() const;
  // What the binary and its debug file may be called.
  [[nodiscard]] std::vector<std::string> names() const;
};

// Whether a path from a trace or a binary may be looked at on this machine.
bool is_ordinary_path(std::string_view path);
// /src/../include/./a.h gives /include/a.h. The disk is not asked, since the path may be of another machine.
std::string without_detours(std::string_view path);

// In a .build-id tree. That of perf has a folder for each id, with these files in it: elf, debug, vdso or kallsyms.
std::vector<std::string> paths_by_build_id(const std::string& folder, const std::string& build_id);
// Beside the binary and in /usr/lib/debug, on a machine whose root is that folder. Empty is this machine's own root.
std::vector<std::string> paths_under_root(const std::string& root, const Wanted& wanted);
// Side by side in the folder, in a symbol store, or in a cache of debuginfod.
std::vector<std::string> paths_in_folder(const std::string& folder, const Wanted& wanted);

enum class FileRole : std::uint8_t { binary, debug };

// Relative to a store or a cache, with slashes. A store has none for a binary without a name.
std::optional<std::string> key_in_store(const Wanted& wanted, FileRole role);
std::string key_in_debuginfod(const std::string& build_id, FileRole role);

}  // namespace t2s::elf
