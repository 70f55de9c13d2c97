#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// `size` is what the container claims; anything else is an error. Each has a file of its own, so
// that an app that reads no fatbin does not link LZ4.
namespace cudacompat::format {

std::string decompress_zstd(std::string_view packed, std::uint64_t size);
std::string decompress_lz4(std::string_view packed, std::uint64_t size);

/// Fills `room` exactly. `prefix` is the text that the frame was compressed against.
void decompress_zstd_into(std::span<char> room, std::string_view packed,
                          std::string_view prefix = {});

inline constexpr std::uint64_t best_zstd_ratio = 32768;

/// Fails if the size is over the limit, or beyond the codec's best ratio.
void check_claimed_size(std::uint64_t packed_size, std::uint64_t size, std::uint64_t best_ratio);

}  // namespace cudacompat::format
