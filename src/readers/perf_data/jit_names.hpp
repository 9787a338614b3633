// Names for code that a runtime compiled, from the files that it wrote for perf: perf-PID.map and jit-PID.dump. They
// are looked for beside the recording and, on the machine that recorded, where the runtime left them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "jit_dump.hpp"
#include "mappings.hpp"
#include "readers/perf/jit_maps.hpp"

namespace t2s::perf {

class JitNames {
 public:
  JitNames(const Mappings& mappings, const Listing& companions, ElfFiles* files, Diagnostics& diagnostics);

  // `time` is given if the recording used CLOCK_MONOTONIC, as jitdump files do. The result is empty if nothing names
  // the address, and lasts as long as this object.
  std::string_view find(std::int64_t pid, std::uint64_t address, std::optional<std::uint64_t> time);
  std::string_view find_precompiled(const Mapping& mapping, std::uint64_t address);

 private:
  [[nodiscard]] bool may_read_local_files() const;
  JitDump& dump_at(const std::string& path);
  std::string_view find_in_maps(std::int64_t pid, std::uint64_t address);

  const Mappings& mappings_;
  Listing companions_;
  ElfFiles* files_;
  Diagnostics& diagnostics_;
  JitMaps beside_;
  std::optional<JitMaps> left_behind_;
  PairMap<std::string_view> found_in_maps_;
  std::map<std::string, JitDump> dumps_;
};

}  // namespace t2s::perf
