#pragma once

#include <string>
#include <vector>

namespace cudacompat::cli {

struct widen_arguments {
  std::string file;
  std::string output;
  std::string min_driver = "470";
  std::vector<std::string> toolkits;
  bool json = false;
};

int widen(const widen_arguments& arguments);

}  // namespace cudacompat::cli
