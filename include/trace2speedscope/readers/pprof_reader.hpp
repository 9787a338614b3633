// pprof's profile.proto, as Go, continuous profilers and this program write it.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_pprof(std::string_view head);
void read_pprof(Bundle& bundle, ReadContext& context);
// Whether this program wrote the profile. It uses up the content.
bool is_own_pprof(Content& content);

}  // namespace t2s
