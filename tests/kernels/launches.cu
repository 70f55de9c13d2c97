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

// The first ends early only if the second has started meanwhile.
extern "C" __global__ void wait_for_next(volatile int* flags) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  constexpr long long patience = 1 << 28;
  for (const long long start = clock64(); flags[1] == 0 && clock64() - start < patience;) {
  }
  flags[2] = flags[1] != 0 ? 1 : 2;
}

extern "C" __global__ void follow(volatile int* flags) {
  flags[1] = 1;
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  flags[0] = flags[2];
}
