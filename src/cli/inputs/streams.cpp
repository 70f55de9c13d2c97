#include "cli/inputs/streams.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <span>

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/image/cubin.hpp"
#include "format/ptx/reader.hpp"

// Not through libarchive, which cannot tell where a stream ends among other data.
namespace cudacompat::cli {
namespace {

/// Fills the buffer as far as it can, and moves both views on. Returns whether the stream has
/// ended.
using decoder = std::function<bool(std::string_view& packed, std::span<char>& room)>;

decoder gzip_decoder() {
  constexpr int gzip_only = 16;
  const std::shared_ptr<z_stream> state(new z_stream{}, [](z_stream* ended) {
    inflateEnd(ended);
    delete ended;
  });
  if (inflateInit2(state.get(), gzip_only + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  return [state](std::string_view& packed, std::span<char>& room) {
    state->next_in = reinterpret_cast<const Bytef*>(packed.data());
    state->avail_in = static_cast<uInt>(std::min<std::size_t>(packed.size(), UINT_MAX));
    state->next_out = reinterpret_cast<Bytef*>(room.data());
    state->avail_out = static_cast<uInt>(room.size());
    const int status = inflate(state.get(), Z_NO_FLUSH);
    format::require(status == Z_OK || status == Z_STREAM_END, "it does not decompress");
    packed.remove_prefix(reinterpret_cast<const char*>(state->next_in) - packed.data());
    room = room.last(state->avail_out);
    return status == Z_STREAM_END;
  };
}

decoder zstd_decoder() {
  const std::shared_ptr<ZSTD_DCtx> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!state) throw std::bad_alloc();
  return [state](std::string_view& packed, std::span<char>& room) {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state.get(), &out, &in);
    format::require(ZSTD_isError(status) == 0 && (status == 0 || in.pos + out.pos != 0),
                    "it does not decompress");
    packed.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  };
}

bool starts_with_code(std::string_view bytes) {
  return format::is_cubin(bytes) || format::is_fatbin(bytes) || format::is_ptx(bytes);
}

}  // namespace

std::vector<std::string> take_code_streams(format::data_search& data) {
  constexpr std::size_t first_look = 4096;
  std::vector<std::string> found;
  std::uint64_t total = 0;
  bool is_over_limit = false;
  const auto read = [&](const decoder& decode, std::string_view from) {
    std::string plain;
    std::string_view rest = from;
    for (bool has_ended = false; !has_ended;) {
      is_over_limit |= plain.size() >= format::max_image_bytes ||
                       total + plain.size() >= format::max_unpacked_bytes;
      if (is_over_limit) return std::string_view();
      const std::size_t done = plain.size();
      plain.resize(std::max(first_look, 2 * done));
      std::span<char> room = std::span(plain).subspan(done);
      while (!room.empty() && !has_ended) has_ended = decode(rest, room);
      plain.resize(plain.size() - room.size());
      if (done == 0 && !starts_with_code(plain)) return std::string_view();
    }
    total += plain.size();
    found.push_back(std::move(plain));
    return from.substr(0, from.size() - rest.size());
  };
  data.take(gzip_magic, [&](auto, std::string_view from) { return read(gzip_decoder(), from); });
  data.take(zstd_magic, [&](auto, std::string_view from) { return read(zstd_decoder(), from); });
  if (is_over_limit) {
    fail(errc::unsupported_format,
         "its compressed code is over the limit of 1 GiB for a stream, or 8 GiB for all.");
  }
  return found;
}

}  // namespace cudacompat::cli
