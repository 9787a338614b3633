#include "trace2speedscope/readers/xctrace_reader.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

bool looks_like_xctrace(std::string_view /*head*/) { return false; }
void read_xctrace(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

}  // namespace t2s
