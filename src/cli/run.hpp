#pragma once

#include <string>
#include <vector>

namespace cudacompat::cli {

/// Becomes the command, with our shared runtime in place of NVIDIA's. It returns only by failing.
int run_with_runtime(const std::vector<std::string>& command);

}  // namespace cudacompat::cli
