#include <lz4.h>

#include "format/base/bytes.hpp"
#include "format/image/codec.hpp"

namespace cudacompat::format {

std::string decompress_lz4(std::string_view packed, std::uint64_t size) {
  check_claimed_size(packed.size(), size, 256);
  std::string plain(size, '\0');
  const int room = static_cast<int>(size);
  require(LZ4_decompress_safe(packed.data(), plain.data(), static_cast<int>(packed.size()), room) ==
              room,
          "it does not decompress");
  return plain;
}

}  // namespace cudacompat::format
