#pragma once

#include <cudacompat/bundle.hpp>

#include <vector>

namespace cudacompat::load {

/// The headers that sources include out of habit, and whose host versions NVRTC cannot read.
std::vector<source_file> standard_headers();

/// NAME=VALUE: what a source sees under nvcc before it includes anything, as far as the library's
/// own compiler tells.
std::vector<std::string> default_host_macros();

}  // namespace cudacompat::load
