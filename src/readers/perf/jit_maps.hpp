// Names for frames that perf left unknown, from the map files that came with the text: perf-PID.map for compiled
// code, and for precompiled .NET images Name.ni.{guid}.map or Name.ni.r2rmap.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frame_namer.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/symbols/code_snapshot.hpp"

namespace t2s::perf {

// One map file has lines of `START SIZE name`. Where their ranges overlap, the later line wins.
class JitMap {
 public:
  JitMap() = default;
  JitMap(const JitMap&) = delete;
  JitMap& operator=(const JitMap&) = delete;

  void add_line(std::string_view line);
  // All lines must have been added before the first call.
  std::optional<std::string_view> find(std::uint64_t address);

 private:
  CodeMap code_;
  Nanos lines_ = 0;  // a line's number stands for its time
  std::optional<CodeSnapshot> snapshot_;
};

// perf-123.map gives 123.
std::optional<std::int64_t> pid_of_map(std::string_view path);

class JitMaps {
 public:
  JitMaps(const Listing& companions, Diagnostics& diagnostics);

  [[nodiscard]] bool empty() const { return empty_; }
  // Loads each map when it is first needed.
  std::optional<std::string_view> find(const FrameLine& frame, std::optional<std::int64_t> pid);
  // These are the two halves of find(): in the maps of a .NET image, and in that of a process.
  std::optional<std::string_view> find_precompiled(const FrameLine& frame, std::int64_t pid);
  std::optional<std::string_view> find_compiled(std::uint64_t address, std::int64_t pid);

 private:
  struct Image {
    std::string guid;
    std::uint64_t base = 0;
  };
  template <class Take>
  void read_lines(const std::string& name, Take take);
  JitMap& map_named(const std::string& name);
  Image image_in(std::int64_t pid, std::string_view file_name);

  Diagnostics& diagnostics_;
  Listing companions_;
  bool empty_;
  std::map<std::string, JitMap> maps_;
  std::map<std::int64_t, std::map<std::string, Image>> images_;
};

}  // namespace t2s::perf
