#pragma once

#include <string>
#include <vector>

namespace cudacompat::cli {

struct run_arguments {
  std::vector<std::string> command;
};

/// Becomes the command, with our shared runtime in place of NVIDIA's. It returns only by failing.
int run_with_runtime(const run_arguments& arguments);

}  // namespace cudacompat::cli
