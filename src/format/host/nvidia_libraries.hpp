#pragma once

#include <cudacompat/version.hpp>
#include <string>
#include <string_view>

// What the file name of one of NVIDIA's libraries tells.
namespace cudacompat::format {

/// "cublas" for "libcublasLt.so.12"; empty for a library that is not NVIDIA's.
std::string family_of(std::string_view file_name);

/// The oldest toolkit that has a CUDA library of this file name; not known for any other library.
cuda_version toolkit_of_library(std::string_view name);

/// The newest one, if the name is shared by toolkits of several majors; else not known.
cuda_version last_toolkit_of_library(std::string_view name);

bool is_runtime_library(std::string_view name);

}  // namespace cudacompat::format
