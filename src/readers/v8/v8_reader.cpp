#include "trace2speedscope/readers/v8_reader.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

bool looks_like_v8(std::string_view /*head*/) { return false; }
void read_v8(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

}  // namespace t2s
