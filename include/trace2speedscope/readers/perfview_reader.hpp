// The stacks that PerfView saves, as XML or as JSON.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_perfview_xml(std::string_view head);
void read_perfview_xml(Bundle& bundle, ReadContext& context);

bool looks_like_perfview_json(std::string_view head);
void read_perfview_json(Bundle& bundle, ReadContext& context);

}  // namespace t2s
