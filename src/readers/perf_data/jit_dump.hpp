// The functions in a jitdump file, which a runtime writes as it compiles them. Unlike a perf map it has their times, so
// an address that was reused gets the name that it had then. The format is in the kernel's jitdump-specification.txt.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "range_map.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s::perf {

class JitDump {
 public:
  // Keeps the functions up to any damage, and then throws. A last record that is not whole is no damage, since a
  // runtime that is killed leaves one.
  void read(Input& input);

  // Whether its times are those of CLOCK_MONOTONIC.
  [[nodiscard]] bool has_monotonic_times() const { return has_monotonic_times_; }
  // Empty if no function lay there. Times must not go back from one call to the next.
  std::string_view find(std::uint64_t address, std::uint64_t time);

 private:
  struct Load {
    std::uint64_t time;
    std::uint64_t start;
    std::uint64_t size;
    std::size_t name;  // an index into names_
  };
  std::vector<Load> loads_;
  std::vector<std::string> names_;
  std::size_t applied_ = 0;
  RangeMap<std::size_t> code_;
  bool has_monotonic_times_ = false;
};

}  // namespace t2s::perf
