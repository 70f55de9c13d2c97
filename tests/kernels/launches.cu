#include <cooperative_groups.h>

namespace cg = cooperative_groups;

extern "C" __global__ void sum_in_shared(int count, int* out) {
  extern __shared__ int cells[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) cells[i] = 1;
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += cells[i];
  *out = sum;
}

extern "C" __global__ void count_blocks_together(int* out) {
  if (threadIdx.x == 0) atomicAdd(out + 1, 1);
  cg::this_grid().sync();
  if (blockIdx.x == 0) *out = out[1];
}

extern "C" __global__ void measure_cluster(int* out) {
#if __CUDA_ARCH__ >= 900
  *out = cg::this_cluster().num_blocks();
#else
  *out = 0;
#endif
}
