#pragma once

#include "cli/pack/project.hpp"
#include "format/bundle/build.hpp"

namespace cudacompat::cli {

/// Makes each of these GPUs run, without NVRTC, on every driver from `min_driver` or the GPU's
/// first on, by adding what that takes to `builds`. Fails with `errc::no_compatible_code` if it
/// cannot.
void keep_promise(const project& work, cuda_version min_driver,
                  const std::vector<architecture>& gpus, std::vector<format::build>& builds);

}  // namespace cudacompat::cli
