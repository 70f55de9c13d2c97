#pragma once

#include <string>

namespace cudacompat::cli {

struct cache_arguments {
  std::string action;  ///< "info" or "clear".
  bool json = false;
};

int cache(const cache_arguments& arguments);

}  // namespace cudacompat::cli
