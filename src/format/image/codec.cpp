#include "format/image/codec.hpp"

#include <zstd.h>

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"

namespace cudacompat::format {

std::string room_to_decompress(std::string_view packed, std::uint64_t size,
                               std::uint64_t best_ratio) {
  if (size > max_image_bytes || packed.size() > max_image_bytes) {
    fail(errc::unsupported_format, "an image of ", size, " bytes is over the limit of 1 GiB.");
  }
  require(size / best_ratio <= packed.size(), "an impossible size");
  return std::string(size,
                     '\0');  // NOLINT(modernize-return-braced-init-list): that would be a list.
}

std::string decompress_zstd(std::string_view packed, std::uint64_t size) {
  std::string plain = room_to_decompress(packed, size, 32768);
  require(ZSTD_decompress(plain.data(), size, packed.data(), packed.size()) == size,
          "it does not decompress");
  return plain;
}

}  // namespace cudacompat::format
