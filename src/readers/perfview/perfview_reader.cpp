#include "trace2speedscope/readers/perfview_reader.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

bool looks_like_perfview_xml(std::string_view /*head*/) { return false; }
void read_perfview_xml(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

bool looks_like_perfview_json(std::string_view /*head*/) { return false; }
void read_perfview_json(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

}  // namespace t2s
