// One entry for each parser. Refusing an input with an Error is fine; any other exception is a fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::test {

struct FuzzTarget {
  std::string_view name;
  void (*parse)(std::string_view bytes);
  std::vector<std::string> (*seeds)();

  // Returns whether the input was accepted.
  [[nodiscard]] bool run(std::string_view bytes) const;
};

const std::vector<FuzzTarget>& fuzz_targets();

// Parts of that list, each from a file of its own.
std::vector<FuzzTarget> pprof_fuzz_targets();
std::vector<FuzzTarget> json_fuzz_targets();
std::vector<FuzzTarget> jfr_fuzz_targets();
std::vector<FuzzTarget> stack_reports_fuzz_targets();

// Loads the bytes with this --input-format.
void read_as(std::string format, std::string_view bytes);

}  // namespace t2s::test
