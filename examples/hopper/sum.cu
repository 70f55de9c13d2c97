// Adds up 128 numbers in each block. On Hopper, four blocks pool their sums in the first one's
// shared memory and write one result; elsewhere each block writes its own.
#include <cooperative_groups.h>

__global__ void sum(const int* values, int* sums) {
  __shared__ int total;
  const int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  if (threadIdx.x == 0) total = 0;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  const auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(&total, 0), value);
  cluster.sync();
  if (cluster.thread_rank() == 0) sums[blockIdx.x / cluster.num_blocks()] = total;
#else
  __syncthreads();
  atomicAdd(&total, value);
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
#endif
}
