#pragma once

#include <cudacompat/bundle.hpp>

#include <vector>

namespace cudacompat::load {

/// The headers that sources include out of habit, and whose host versions NVRTC cannot read.
std::vector<source_file> standard_headers();

}  // namespace cudacompat::load
