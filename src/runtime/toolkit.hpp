#pragma once

// The toolkit's own declarations, whose layouts differ between CUDA 12 and 13. We define the
// deprecated calls too.
#define CUDA_ENABLE_DEPRECATED

#include <cuda.h>
#include <cudaTypedefs.h>

// Only the shared runtime exports the calls.
#ifdef CUDACOMPAT_SHARED_RUNTIME
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop
#define CUDACOMPAT_API extern "C" __attribute__((visibility("default")))
#else
#include <cuda_runtime_api.h>
#define CUDACOMPAT_API extern "C"
#endif

static_assert(CUDART_VERSION >= 12090 && CUDART_VERSION < 14000,
              "The runtime is built against the headers of CUDA 12.9 or 13");
