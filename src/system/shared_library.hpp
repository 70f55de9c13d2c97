#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cudacompat::system {

/// A library that stays loaded: neither the driver nor NVRTC survives being unloaded.
class shared_library {
 public:
  /// By its path, or by a bare name through the loader's search, which is never the working
  /// directory's. On failure the result is false, and `problem` has the loader's words.
  static shared_library open(const std::filesystem::path& name, std::string& problem);

  /// The NVIDIA driver, from the only places where it belongs.
  static shared_library open_driver(std::string& problem);

  /// Loads `file` so that a later request for the bare name `alias` gets it.
  static shared_library open_as(const std::filesystem::path& file, const std::string& alias,
                                std::string& problem);

  explicit operator bool() const { return handle_ != nullptr; }

  /// Null if it has no such symbol.
  void* symbol(const char* name) const;

  std::filesystem::path path() const;

 private:
  void* handle_ = nullptr;
};

/// The files of the program and of the libraries that it has loaded.
std::vector<std::filesystem::path> loaded_libraries();

}  // namespace cudacompat::system
