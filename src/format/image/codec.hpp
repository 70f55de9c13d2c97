#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// `size` is what the container claims; anything else is an error. Each has a file of its own, so
// that an app that reads no fatbin does not link LZ4.
namespace cudacompat::format {

std::string decompress_zstd(std::string_view packed, std::uint64_t size);
std::string decompress_lz4(std::string_view packed, std::uint64_t size);

/// Room for the result, unless the size is over the limit or beyond the codec's best ratio.
std::string room_to_decompress(std::string_view packed, std::uint64_t size,
                               std::uint64_t best_ratio);

}  // namespace cudacompat::format
