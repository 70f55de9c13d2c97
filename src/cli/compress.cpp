#include "cli/compress.hpp"

#include <lz4hc.h>
#include <zstd.h>

#include <bit>
#include <memory>
#include <utility>

#include "common/failure.hpp"
#include "format/base/limits.hpp"

namespace cudacompat::cli {

namespace {

void check_size(std::string_view plain) {
  if (plain.size() > format::max_image_bytes) {
    fail(errc::unsupported_format, "An image of ", plain.size(),
         " bytes is over the limit of 1 GiB.");
  }
}

std::string first_bytes_of(const std::string& packed, std::size_t made) {
  if (made == 0 || made > packed.size())
    fail(errc::out_of_memory, "There is not enough memory to compress.");
  return packed.substr(0, made);
}

}  // namespace

std::string compress(compression codec, std::string_view plain, effort how_hard) {
  if (codec == compression::none) return std::string(plain);
  if (codec == compression::zstd) return compress_after({}, plain, how_hard);
  check_size(plain);
  constexpr int levels[] = {LZ4HC_CLEVEL_MIN, LZ4HC_CLEVEL_DEFAULT, LZ4HC_CLEVEL_OPT_MIN,
                            LZ4HC_CLEVEL_MAX};
  const int size = static_cast<int>(plain.size());
  const int room = LZ4_compressBound(size);
  std::string packed(room, '\0');
  return first_bytes_of(packed, LZ4_compress_HC(plain.data(), packed.data(), size, room,
                                                levels[std::to_underlying(how_hard)]));
}

std::string compress_after(std::string_view prefix, std::string_view plain, effort how_hard) {
  check_size(plain);
  constexpr int levels[] = {5, 10, 16, 19};
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> encoder(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!encoder) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(encoder.get(), ZSTD_c_compressionLevel,
                         levels[std::to_underlying(how_hard)]);
  if (!prefix.empty()) {
    const int reaches_all =
        std::max(10, 64 - std::countl_zero<std::uint64_t>(prefix.size() + plain.size() - 1));
    ZSTD_CCtx_setParameter(encoder.get(), ZSTD_c_windowLog, reaches_all);
    ZSTD_CCtx_refPrefix(encoder.get(), prefix.data(), prefix.size());
  }
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  return first_bytes_of(packed, ZSTD_compress2(encoder.get(), packed.data(), packed.size(),
                                               plain.data(), plain.size()));
}

}  // namespace cudacompat::cli
