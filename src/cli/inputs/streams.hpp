#pragma once

#include <string>
#include <vector>

#include "format/host/embedded_code.hpp"

namespace cudacompat::cli {

inline constexpr std::string_view gzip_magic = "\x1F\x8B\x08";
inline constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";

/// Takes from the data the gzip and zstd streams that start with GPU code, and unpacks them. Fails
/// with `errc::unsupported_format` if they hold more than the limits allow.
std::vector<std::string> take_code_streams(format::data_search& data);

}  // namespace cudacompat::cli
