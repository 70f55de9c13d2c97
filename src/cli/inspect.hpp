#pragma once

#include <string>

namespace cudacompat::cli {

struct inspect_arguments {
  std::string file;
  std::string extract_folder;
  bool json = false;
};

int inspect(const inspect_arguments& arguments);

}  // namespace cudacompat::cli
