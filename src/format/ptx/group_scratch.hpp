#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <string_view>

namespace cudacompat::format {

inline constexpr ptx_version first_with_group_scratch = {7, 6};

/// From sm_80 on, cooperative groups keep the state of tiles above 32 threads in shared memory that
/// the driver sets aside. This gives them an array of the module's own instead, unless that might
/// take a kernel past the limit of static shared memory.
std::string with_own_group_scratch(std::string_view ptx);

inline bool uses_group_scratch(std::string_view ptx) {
  // Of %reserved_smem_offset_1. A search stops at each first letter, and PTX is full of "%".
  return ptx.contains("_smem_offset_1");
}

}  // namespace cudacompat::format
