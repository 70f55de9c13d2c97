#pragma once

#include "runtime/toolkit.hpp"

namespace cudacompat::runtime {

/// In the current context, from a host function or from a handle of a kernel.
CUfunction function_for(const void* kernel);

cudaError_t launch(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                   cudaStream_t stream);

}  // namespace cudacompat::runtime
