#include "trace2speedscope/readers/counted_stacks_reader.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

bool looks_like_dtrace(std::string_view /*head*/) { return false; }
void read_dtrace(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

bool looks_like_bpftrace(std::string_view /*head*/) { return false; }
void read_bpftrace(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

bool looks_like_bcc(std::string_view /*head*/) { return false; }
void read_bcc(Bundle& /*bundle*/, ReadContext& /*context*/) { throw Error("is in a format not yet read"); }

}  // namespace t2s
