#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <string_view>

namespace cudacompat::format {

inline constexpr ptx_version first_with_parameter_addresses = {7, 7};

/// Rewrites each kernel that takes the address of a `__grid_constant__` parameter to use that of a
/// copy on its stack. The copy has one address in all threads, and the same bytes in each.
///
/// A kernel stays as it is if it could tell: if the pointer may reach code that asks which memory
/// it is in, or that takes it for global memory, as `__ldg` does.
std::string with_parameters_copied(std::string_view ptx);

}  // namespace cudacompat::format
