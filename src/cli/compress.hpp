#pragma once

#include <cudacompat/image.hpp>

#include <string>
#include <string_view>

// Only the program compresses, so that an app links only the much smaller decompressors.
namespace cudacompat::cli {

enum class effort { quick, usual, high, utmost };

std::string compress(compression codec, std::string_view plain, effort how_hard);

/// A zstd frame that may repeat from `prefix`, and so unpacks only after it.
std::string compress_after(std::string_view prefix, std::string_view plain, effort how_hard);

}  // namespace cudacompat::cli
