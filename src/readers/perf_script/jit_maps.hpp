// Names for frames that perf left unknown, from the map files that came with the text: perf-PID.map for compiled
// code, and for precompiled .NET images Name.ni.{guid}.map or Name.ni.r2rmap.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frame_line.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::perf {

// Lines of `START SIZE name`. Where they overlap, the later one wins.
class AddressMap {
 public:
  void add_line(std::string_view line);
  [[nodiscard]] std::optional<std::string_view> find(std::uint64_t address) const;

 private:
  struct Piece {
    std::uint64_t end;
    std::size_t name;
  };
  void split_at(std::uint64_t address);

  std::map<std::uint64_t, Piece> pieces_;
  std::vector<std::string> names_;
};

// perf-123.map gives 123.
std::optional<std::int64_t> pid_of_map(std::string_view path);

class JitMaps {
 public:
  JitMaps(const Listing& companions, Diagnostics& diagnostics);

  [[nodiscard]] bool empty() const { return empty_; }
  // Loads each map when it is first needed.
  std::optional<std::string_view> find(const FrameLine& frame, std::optional<std::int64_t> pid);

 private:
  struct Image {
    std::string guid;
    std::uint64_t base = 0;
  };
  template <class Take>
  void read_lines(const std::string& name, Take take);
  const AddressMap& map_named(const std::string& name);
  Image image_in(std::int64_t pid, std::string_view file_name);
  std::optional<std::string_view> find_precompiled(const FrameLine& frame, std::int64_t pid);

  Diagnostics& diagnostics_;
  Listing companions_;
  bool empty_;
  std::map<std::string, AddressMap> maps_;
  std::map<std::int64_t, std::map<std::string, Image>> images_;
};

}  // namespace t2s::perf
