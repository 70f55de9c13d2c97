#pragma once

#include <cstddef>
#include <cstdint>

// Far above real use. Past them a reader refuses at once, before it allocates.
namespace cudacompat::format {

/// One cubin or PTX text, or one part, after decompression.
inline constexpr std::uint64_t max_image_bytes = std::uint64_t{1} << 30;

/// All the entries of a fatbin that is made into a bundle, after decompression.
inline constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{8} << 30;

inline constexpr std::uint64_t max_index_bytes = std::uint64_t{1} << 28;
inline constexpr std::size_t max_lineage = 16;  // A part and its bases.
inline constexpr std::size_t max_variants = 1024;
inline constexpr std::size_t max_kernels = std::size_t{1} << 20;
inline constexpr std::size_t max_parameters = 32768;  // A kernel takes 32,764 bytes at most.
inline constexpr std::size_t max_name_bytes = std::size_t{1} << 16;
inline constexpr int max_sm = 9999;

}  // namespace cudacompat::format
