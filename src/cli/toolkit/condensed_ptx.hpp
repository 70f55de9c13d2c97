#pragma once

#include <string>
#include <string_view>

// Shorter forms of PTX that has no line info.
namespace cudacompat::cli {

/// Gives the same machine code. It has no comments but the first, no spaces that can go, and short
/// names for labels and parameters.
std::string minified(std::string_view ptx);

/// Needs the same ISA version, and is good for nothing else: it has every declaration, but of the
/// instructions that differ only in their registers and addresses, just the first.
std::string distinct_instructions(std::string_view ptx);

}  // namespace cudacompat::cli
