#pragma once

#include "support/support.hpp"
#include "system/file.hpp"

namespace test {

/// A sandbox that holds the cache, while only the toolkit's own NVRTC is found.
class own_cache : public sandbox {
 public:
  std::vector<fs::path> cache_files() const {
    return cc::system::list_folder(utf8_path(*this / "cache"));
  }

 private:
  scoped_environment cache_{"CUDACOMPAT_CACHE_DIR", *this / "cache"};
  scoped_environment nvrtc_{"CUDACOMPAT_NVRTC", TEST_TOOLKIT_DIR};
  scoped_environment search_{"CUDACOMPAT_NVRTC_SEARCH", "off"};
};

}  // namespace test
