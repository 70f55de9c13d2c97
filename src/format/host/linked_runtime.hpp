#pragma once

#include <cudacompat/version.hpp>
#include <string_view>

#include "format/host/host_file.hpp"

namespace cudacompat::format {

/// The oldest toolkit that has the CUDA runtime that a file links, shared or static, even if it is
/// stripped.
cuda_version linked_runtime(const file_contents& file);

}  // namespace cudacompat::format
