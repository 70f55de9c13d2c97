#include "format/codec.hpp"

#include <lz4.h>
#include <zstd.h>

#include "format/bytes.hpp"
#include "format/limits.hpp"

namespace cudacompat::format {

std::string decompress(compression codec, std::string_view packed, std::uint64_t size) {
  if (codec == compression::none) return std::string(packed);
  if (size > max_image_bytes || packed.size() > max_image_bytes) {
    fail(errc::unsupported_format, "an image of ", size, " bytes is over the limit of 1 GiB.");
  }
  // The best ratios that the two formats can reach: a false size costs no memory.
  require(size / (codec == compression::lz4 ? 256 : 32768) <= packed.size(), "an impossible size");

  std::string plain(size, '\0');
  const auto made = codec == compression::zstd
                        ? ZSTD_decompress(plain.data(), size, packed.data(), packed.size())
                        : static_cast<std::size_t>(LZ4_decompress_safe(
                              packed.data(), plain.data(), static_cast<int>(packed.size()),
                              static_cast<int>(size)));
  require(made == size, "it does not decompress");
  return plain;
}

}  // namespace cudacompat::format
