#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::cli {

/// NAME=VALUE for each of these #define lines whose value is a string or comes down to plain
/// arithmetic, which means the same to NVRTC. The macros of the target are left out.
std::vector<std::string> arithmetic_macros(std::string_view definitions);

}  // namespace cudacompat::cli
