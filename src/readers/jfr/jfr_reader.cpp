#include "trace2speedscope/readers/jfr_reader.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

bool looks_like_jfr(std::string_view /*head*/) { return false; }
void read_jfr(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

}  // namespace t2s
