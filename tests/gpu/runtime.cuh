#pragma once

#include <cuda_runtime.h>

#include "gpu/gpu.hpp"

namespace test {

inline void ok(cudaError_t status) {
  REQUIRE_MESSAGE(status == cudaSuccess, std::string(cudaGetErrorString(status)));
}

}  // namespace test
