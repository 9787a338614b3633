// Reading gzip and raw deflate streams, through zlib.
#pragma once

#include <memory>
#include <string>

#include "trace2speedscope/io/input.hpp"

namespace t2s {

inline bool is_gzip(std::string_view head) { return head.starts_with("\x1F\x8B\x08"); }

// Inflates every member, one after the other.
std::unique_ptr<Source> gzip_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter);
// One raw deflate stream. `subject` is what its faults are said of.
std::unique_ptr<Source> deflate_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter, std::string subject);

}  // namespace t2s
