#include "cli/compress.hpp"

#include <lz4hc.h>
#include <zstd.h>

#include <utility>

#include "common/failure.hpp"
#include "format/base/limits.hpp"

namespace cudacompat::cli {

std::string compress(compression codec, std::string_view plain, effort how_hard) {
  if (codec == compression::none) return std::string(plain);
  if (plain.size() > format::max_image_bytes) {
    fail(errc::unsupported_format, "An image of ", plain.size(),
         " bytes is over the limit of 1 GiB.");
  }
  const int size = static_cast<int>(plain.size());
  std::string packed(
      std::max(ZSTD_compressBound(plain.size()), static_cast<std::size_t>(LZ4_compressBound(size))),
      '\0');
  constexpr int zstd_levels[] = {5, 10, 16, 19};
  constexpr int lz4_levels[] = {LZ4HC_CLEVEL_MIN, LZ4HC_CLEVEL_DEFAULT, LZ4HC_CLEVEL_OPT_MIN,
                                LZ4HC_CLEVEL_MAX};
  const int zstd_level = zstd_levels[std::to_underlying(how_hard)];
  const auto made =
      codec == compression::zstd
          ? ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), zstd_level)
          : static_cast<std::size_t>(LZ4_compress_HC(plain.data(), packed.data(), size,
                                                     static_cast<int>(packed.size()),
                                                     lz4_levels[std::to_underlying(how_hard)]));
  if (made == 0 || made > packed.size())
    fail(errc::out_of_memory, "There is not enough memory to compress.");
  return packed.substr(0, made);
}

}  // namespace cudacompat::cli
