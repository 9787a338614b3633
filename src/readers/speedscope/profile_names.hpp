// The format has no place for a profile's process, thread or metric, so exporters put them into its name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::speedscope {

struct Label {
  std::string name;
  std::optional<std::int64_t> id;
};

// "name (123)", where `placeholder` stands for no name.
Label parse_label(std::string_view text, std::string_view placeholder);

struct OwnName {
  Label process;
  Label thread;
  std::string metric;
};

// "process (pid) · thread (tid) · 1.2 s wall · what was given up", as we write it.
OwnName parse_own_name(std::string_view name);

// The name of each profile's metric, or an empty one. A name is given only where one thread has two profiles of one
// unit, such as "CPU time profile for 41:41" and "Wall time profile for 41:41", which must not be added together.
std::vector<std::string> rival_metric_names(const Document& document);

}  // namespace t2s::speedscope
