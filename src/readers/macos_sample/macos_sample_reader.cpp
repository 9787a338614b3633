#include "trace2speedscope/readers/macos_sample_reader.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

bool looks_like_macos_sample(std::string_view /*head*/) { return false; }
void read_macos_sample(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

}  // namespace t2s
