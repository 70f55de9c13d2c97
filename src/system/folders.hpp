#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

// Where to look for things on this machine.
namespace cudacompat::system {

/// The folders that CUDA_HOME, CUDA_PATH and conda name, and those where toolkits are installed.
std::vector<std::filesystem::path> usual_toolkit_folders(const std::filesystem::path& root = "/");

/// Those entries of a search path such as PATH that do not depend on the working directory.
std::vector<std::filesystem::path> absolute_folders_in(const char* variable);

/// Later names first, which for versions is mostly the newer first.
std::vector<std::filesystem::path> children_named(const std::filesystem::path& folder,
                                                  std::string_view prefix);

inline void append(std::vector<std::filesystem::path>& to,
                   const std::vector<std::filesystem::path>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace cudacompat::system
