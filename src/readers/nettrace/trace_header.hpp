#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "trace2speedscope/base/checked.hpp"

namespace t2s::nettrace {

struct TraceHeader {
  int version = 0;
  TickClock clock;
  std::string date;  // as About has it
  std::size_t pointer_size = 0;
  std::optional<std::int64_t> pid;
  Nanos sampling_period = 0;
};

}  // namespace t2s::nettrace
