#pragma once

#include <cudacompat/machine.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace cudacompat::system {

/// Every copy of NVRTC, in this order: `preferred` and CUDACOMPAT_NVRTC (each a library or a
/// folder), those already loaded, beside the app, on the loader's path, under CUDA_HOME and
/// CUDA_PATH, in conda and pip layouts, and in the usual toolkit folders. Never one from the
/// working directory. CUDACOMPAT_NVRTC_SEARCH=off stops after the first two.
std::vector<nvrtc_info> find_nvrtc(const std::vector<std::string>& preferred);

/// The copies in one folder, or in the library folders of the toolkit there.
std::vector<std::filesystem::path> nvrtc_libraries_in(const std::filesystem::path& folder);

}  // namespace cudacompat::system
