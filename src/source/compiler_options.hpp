#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// nvcc's options, sorted by who has to see them.
struct compiler_options {
  explicit compiler_options(const std::vector<std::string>& words);

  std::vector<std::string> definitions;  ///< NAME=VALUE.
  std::vector<std::string> include_directories;
  std::vector<std::string> others;  ///< As they were given.
  int max_registers = 0;
};

/// "NAME=1" for "NAME". Fails unless it is a definition on one line.
std::string normal_definition(std::string_view definition);

/// Sorted by name, with the last definition of each.
std::vector<std::string> last_of_each(const std::vector<std::string>& definitions);

/// Those of nvcc's options that this NVRTC knows, in its spelling: it refuses all others.
std::vector<std::string> options_for_nvrtc(const std::vector<std::string>& nvcc_options,
                                           cuda_version nvrtc);

}  // namespace cudacompat::format
