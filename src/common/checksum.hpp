#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cudacompat {

/// XXH3, 64 bits. It finds damage; it is no defence against forgery.
std::uint64_t checksum(std::string_view bytes);

/// XXH3, 128 bits, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);

}  // namespace cudacompat
