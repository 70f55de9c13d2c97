#pragma once

#include <filesystem>

#include "format/bundle/source_package.hpp"

namespace cudacompat::load {

/// The files that make NVRTC read a source as nvcc would, and read nothing else.
struct nvrtc_input {
  /// `nvrtc` is the library's path, beside which a source that carries no headers finds them.
  nvrtc_input(const format::source_package& source,
              const std::vector<std::string>& late_definitions, const std::filesystem::path& nvrtc,
              cuda_version version);

  std::vector<source_file> files;  ///< The source, then the headers, each name once.
  std::vector<std::string> options;
};

}  // namespace cudacompat::load
