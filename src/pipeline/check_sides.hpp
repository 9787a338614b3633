// The two sides of `check`, read or recorded, and brought to the detail and the metric that both have.
#pragma once

#include <string>
#include <vector>

#include "loader.hpp"

namespace t2s {

struct CheckSides {
  // Their frames are projected, and they have one metric, the same.
  Profile before;
  Profile after;
  // What was compared, where the metric's name does not say it all.
  std::vector<std::string> remarks;
};

CheckSides load_check_sides(Job& job);

}  // namespace t2s
