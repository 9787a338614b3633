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

}  // namespace t2s::test
