// Reads a recording through the user's own `perf script`, for the few kinds of content that only it decodes.
#pragma once

#include <optional>
#include <string>

#include "description.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::perf {

// Returns why it could not, and has then left the context as it was. `path` is empty if the bytes are in no plain file.
std::optional<std::string> read_through_perf(const std::shared_ptr<const Storage>& file, std::string path,
                                             const Description& description, Bundle& bundle, ReadContext& context);

}  // namespace t2s::perf
