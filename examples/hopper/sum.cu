// Adds up pixels, 16 in each of a block's 128 threads. On Hopper the tensor cores do it, and four
// blocks pool their sums in the first one's shared memory; elsewhere each block writes its own.
#include <cooperative_groups.h>

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// Multiplies the block's pixels, as a 64x32 matrix, by a matrix of ones, which sums each row.
/// Returns this thread's share. Only sm_90a has wgmma.
__device__ int share_of_sum(uint4 pixels) {
  __shared__ alignas(256) unsigned short ones[128];
  ones[threadIdx.x] = 0x0101;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  constexpr unsigned long long halves_128_bytes_apart = 128 / 16 << 16;
  const unsigned long long matrix =
      __cvta_generic_to_shared(ones) % (1 << 18) / 16 | halves_128_bytes_apart;
  int rows[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k32.s32.u8.u8 {%0, %1, %2, %3}, {%4, %5, %6, %7}, %8, 1;"
      "wgmma.commit_group.sync.aligned;"
      "wgmma.wait_group.sync.aligned 0;"
      : "+r"(rows[0]), "+r"(rows[1]), "+r"(rows[2]), "+r"(rows[3])
      : "r"(pixels.x), "r"(pixels.y), "r"(pixels.z), "r"(pixels.w), "l"(matrix)
      : "memory");
  return threadIdx.x % 4 == 0 ? rows[0] + rows[2] : 0;  // Four threads hold the same two rows.
}

__global__ void sum(const uint4* pixels, int* sums) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  const int share = share_of_sum(pixels[blockIdx.x * blockDim.x + threadIdx.x]);
  const auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(&total, 0), share);
  cluster.sync();
  if (cluster.thread_rank() == 0) sums[blockIdx.x / cluster.num_blocks()] = total;
}

#else

__global__ void sum(const uint4* pixels, int* sums) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  const uint4 own = pixels[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  atomicAdd(&total,
            __vsadu4(own.x, 0) + __vsadu4(own.y, 0) + __vsadu4(own.z, 0) + __vsadu4(own.w, 0));
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

#endif
