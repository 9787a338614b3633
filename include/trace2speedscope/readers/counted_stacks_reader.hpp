// Stacks of one frame a line with a count, as DTrace, bpftrace and bcc's tools print them.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_dtrace(std::string_view head);
void read_dtrace(Bundle& bundle, ReadContext& context);

bool looks_like_bpftrace(std::string_view head);
void read_bpftrace(Bundle& bundle, ReadContext& context);

bool looks_like_bcc(std::string_view head);
void read_bcc(Bundle& bundle, ReadContext& context);

}  // namespace t2s
