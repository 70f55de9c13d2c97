#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <vector>

namespace cudacompat {

/// One GPU. `sm` is as in `architecture`, and `ordinal` as for `cudaSetDevice`.
struct gpu_info {
  int sm = 0;
  int ordinal = 0;
  std::string name = {};
};

/// One copy of the run-time compiler.
struct nvrtc_info {
  cuda_version version;
  std::string path = {};
  std::string problem = {};  ///< Why it cannot be used, if it cannot.
};

/// All that the rules need to know. `probe()` fills one in; `{{11, 4}, {86}}` makes one up.
struct machine {
  cuda_version driver;
  gpu_info gpu;                        ///< The GPU to plan for.
  std::vector<nvrtc_info> nvrtc = {};  ///< In the order of the search.
  bool ptx_jit = true;                 ///< False under CUDA_DISABLE_PTX_JIT.
  std::vector<gpu_info> gpus = {};     ///< Every visible GPU. Only `probe()` lists them.
};

}  // namespace cudacompat
