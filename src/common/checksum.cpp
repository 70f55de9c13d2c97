#include "common/checksum.hpp"

#include <cinttypes>
#include <cstdio>

#define XXH_INLINE_ALL  // No symbol that could clash with the app's own xxHash.
#include <xxhash.h>

namespace cudacompat {

std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  char text[33];
  std::snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text;
}

}  // namespace cudacompat
