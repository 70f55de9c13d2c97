#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/bundle/build.hpp"

namespace cudacompat::format {

/// Makes a bundle, whose bytes depend on nothing but the arguments.
///
/// Builds of different sources for one target become one variant, and builds of one source are
/// alternatives. Builds come from one source if they have a kernel in common that only one source
/// can define, or if they have the same name.
std::string write_bundle(const std::vector<build>& builds, std::string_view label);

}  // namespace cudacompat::format
