#pragma once

#include <cudacompat/image.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace cudacompat::format {

/// `size` is what the container claims; anything else is an error.
std::string decompress(compression codec, std::string_view packed, std::uint64_t size);

}  // namespace cudacompat::format
