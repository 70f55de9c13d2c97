#include "convolve.hpp"

__constant__ float taps[tap_count];

// Each block stages its samples and their neighbours in shared memory. Beyond the ends lie zeros.
__global__ void convolve(const float* in, float* out, int count) {
  __shared__ float tile[block_size + 2 * radius];
  const int first = blockIdx.x * block_size;
  for (int i = threadIdx.x; i < block_size + 2 * radius; i += block_size) {
    const int at = first + i - radius;
    tile[i] = at >= 0 && at < count ? in[at] : 0.0F;
  }
  __syncthreads();

  float sum = 0;
  for (int k = 0; k < tap_count; ++k) sum += taps[k] * tile[threadIdx.x + 2 * radius - k];
  if (first + threadIdx.x < count) out[first + threadIdx.x] = sum;
}
