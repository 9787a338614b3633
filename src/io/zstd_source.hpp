// Reading zstd streams.
#pragma once

#include <memory>
#include <string_view>

#include "trace2speedscope/io/input.hpp"

namespace t2s {

// `head` has at least four bytes, if there are as many.
bool is_zstd(std::string_view head);
// Unpacks every frame, one after the other.
std::unique_ptr<Source> zstd_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter);

}  // namespace t2s
