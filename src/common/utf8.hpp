#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// All our text is UTF-8 in `char`, which a path on Windows would take for the code page's.
namespace cudacompat {

std::string utf8(const std::filesystem::path& path);

/// With slashes between its parts, on Windows too.
std::string generic_utf8(const std::filesystem::path& path);

std::filesystem::path utf8_path(std::string_view text);

}  // namespace cudacompat
