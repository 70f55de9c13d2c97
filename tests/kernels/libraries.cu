// Needs the toolkit's headers, which the bundle must carry.
#include <cuda_fp16.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cub/block/block_reduce.cuh>
#include <cuda/std/array>

#include "detail/offset.cuh"

extern "C" __global__ void sum_halves(float* out) {
  using reduce = cub::BlockReduce<float, 64>;
  __shared__ reduce::TempStorage storage;
  const cuda::std::array<std::uint32_t, 2> terms = {threadIdx.x, offset};
  const float sum = reduce(storage).Sum(__half2float(__uint2half_rn(terms[0] + terms[1])));
  if (threadIdx.x == 0) *out = std::fmin(sum, FLT_MAX);
}
