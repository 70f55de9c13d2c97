#pragma once

#include <cudacompat/version.hpp>
#include <string_view>

#include "format/host/host_file.hpp"

namespace cudacompat::format {

/// The oldest toolkit that has a CUDA library of this file name; not known for any other library.
cuda_version toolkit_of_library(std::string_view name);

/// The newest one, if the name is shared by toolkits of several majors; else not known.
cuda_version last_toolkit_of_library(std::string_view name);

bool is_runtime_library(std::string_view name);

/// The same for the CUDA runtime that a file links, shared or static, even if it is stripped.
cuda_version linked_runtime(const file_contents& file);

}  // namespace cudacompat::format
