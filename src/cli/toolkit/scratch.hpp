#pragma once

#include <filesystem>
#include <random>

#include "common/text.hpp"
#include "system/file.hpp"

namespace cudacompat::cli {

/// A new private folder, removed with this object.
class scratch_folder {
 public:
  scratch_folder() {
    std::random_device random;
    path_ = std::filesystem::absolute(std::filesystem::temp_directory_path()) /
            cat("cudacompat-", random(), random());
    system::make_private_folder(path_);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  std::filesystem::path add(const std::string& name, std::string_view bytes) const {
    system::file(path_ / name, system::file::mode::create_private).write(bytes);
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace cudacompat::cli
