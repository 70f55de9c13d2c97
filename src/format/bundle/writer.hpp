#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/bundle/build.hpp"

namespace cudacompat::format {

/// Makes a bundle that is not compressed, and whose bytes depend on nothing but the arguments.
///
/// Builds of different sources for one target become one variant, and builds of one source are
/// alternatives. Builds come from one source if they have a kernel in common that only one source
/// can define, or if they have the same name.
std::string write_bundle(const std::vector<build>& builds, std::string_view label);

/// A bundle of one variant, in which kernels and variables go by their symbols, so that no two can
/// be taken for each other. It need have no kernel.
std::string write_bundle_of_symbols(const build& only, std::string_view label);

/// The header and the index, with room reserved for the parts that are to be appended.
std::string start_of_bundle(std::string_view index, std::uint64_t parts_size);

}  // namespace cudacompat::format
