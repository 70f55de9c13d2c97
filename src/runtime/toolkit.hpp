#pragma once

// The toolkit's own declarations, whose layouts differ between CUDA 12 and 13. We define the
// deprecated calls too.
#define CUDA_ENABLE_DEPRECATED

#include <cuda.h>
#include <cudaTypedefs.h>

#ifndef _WIN32
#pragma GCC visibility push(default)
#endif
#include <cuda_runtime_api.h>
#ifndef _WIN32
#pragma GCC visibility pop
#endif

static_assert(CUDART_VERSION >= 12090 && CUDART_VERSION < 14000,
              "The runtime is built against the headers of CUDA 12.9 or 13");

/// For a call that the toolkit declares only in a header that we cannot include.
#ifdef _WIN32
#define CUDACOMPAT_API extern "C"
#else
#define CUDACOMPAT_API extern "C" __attribute__((visibility("default")))
#endif
