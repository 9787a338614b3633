#pragma once

#include <cstddef>
#include <cstdint>

namespace t2s {

// Gives the result of fingerprint_of(), twice as fast for a long text. Call it only where the processor has AVX2.
void fingerprint_with_avx2(const char* bytes, std::size_t size, std::uint64_t seed, std::uint64_t& high,
                           std::uint64_t& low);

}  // namespace t2s
