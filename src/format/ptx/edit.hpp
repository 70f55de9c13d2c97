#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <string_view>

// Edits that leave the target, and what the code computes, as they are.
namespace cudacompat::format {

/// Changes the `.version` and nothing else, so line numbers stay.
std::string with_isa(std::string_view text, ptx_version isa);

/// Whether it was compiled with -lineinfo or -G.
bool has_line_info(std::string_view text);

/// Whether it was compiled with -G.
bool is_debug_build(std::string_view text);

/// Removes `.loc`, `.file` and the debug sections, on which an old JIT can crash.
std::string without_line_info(std::string_view text);

/// All that can be done to make a JIT of this ISA take the PTX: that `.version`, no line info, and
/// the rewrites that it needs.
std::string lower(std::string_view text, ptx_version isa);

}  // namespace cudacompat::format
