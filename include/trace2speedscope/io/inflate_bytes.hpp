#pragma once

#include <cstddef>
#include <string>

namespace t2s {

// Inflates one raw deflate stream, and throws unless it is whole and gives exactly `size` bytes. `subject` is what its
// faults are said of. Memory follows what really comes out, so `size` may be a file's own claim.
std::string inflate_bytes(std::string packed, std::size_t size, const std::string& subject);

}  // namespace t2s
