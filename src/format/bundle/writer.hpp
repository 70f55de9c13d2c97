#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/bundle/build.hpp"

namespace cudacompat::format {

/// Makes a bundle, whose bytes depend on nothing but the arguments.
///
/// Builds for one target that have different kernels become one variant. Builds that have a kernel
/// in common are alternatives, and are taken to come from one source.
std::string write_bundle(const std::vector<build>& builds, std::string_view label);

}  // namespace cudacompat::format
