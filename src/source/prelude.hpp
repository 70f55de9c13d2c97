#pragma once

#include <string>

#include "format/bundle/source_package.hpp"

namespace cudacompat::load {

/// A header to include first. Where NVRTC's built-in declarations would give another value than
/// nvcc's, it puts nvcc's in their place.
std::string prelude_for(const format::source_package& source,
                        const std::vector<std::string>& late_definitions);

}  // namespace cudacompat::load
