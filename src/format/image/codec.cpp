#include "format/image/codec.hpp"

#include <zstd.h>

#include <memory>

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"

namespace cudacompat::format {

void check_claimed_size(std::uint64_t packed_size, std::uint64_t size, std::uint64_t best_ratio) {
  if (size > max_image_bytes || packed_size > max_image_bytes) {
    fail(errc::unsupported_format, "an image of ", size, " bytes is over the limit of 1 GiB.");
  }
  require(size / best_ratio <= packed_size, "an impossible size");
}

void decompress_zstd_into(std::span<char> room, std::string_view packed, std::string_view prefix) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!decoder) throw std::bad_alloc();
  require(ZSTD_decompress_usingDict(decoder.get(), room.data(), room.size(), packed.data(),
                                    packed.size(), prefix.data(), prefix.size()) == room.size(),
          "it does not decompress");
}

std::string decompress_zstd(std::string_view packed, std::uint64_t size) {
  check_claimed_size(packed.size(), size, best_zstd_ratio);
  std::string plain(size, '\0');
  decompress_zstd_into(plain, packed);
  return plain;
}

}  // namespace cudacompat::format
