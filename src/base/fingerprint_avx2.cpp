// On x86-64 this file alone is compiled for AVX2. It must use no inline function that other files use too, since the
// linker might then keep this file's copy for them.
#include "fingerprint_avx2.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace t2s {

void fingerprint_with_avx2(const char* bytes, std::size_t size, std::uint64_t seed, std::uint64_t& high,
                           std::uint64_t& low) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, seed);
  high = hash.high64;
  low = hash.low64;
}

}  // namespace t2s
