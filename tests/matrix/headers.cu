// What the toolkit's headers emit for Turing and Ampere beyond the kernels of varied.cu.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cuda/annotated_ptr>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/bit>
#include <cuda/discard_memory>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <cuda/semaphore>

namespace cg = cooperative_groups;

#define KERNEL extern "C" __global__ void

KERNEL half_masks(__half2* p, unsigned* out) {
  *out = __heq2_mask(p[0], p[1]) + __hgtu2_mask(__habs2(p[2]), p[3]) + __hisnan(__habs(p->x));
}
KERNEL bf16_everything(__nv_bfloat16* p, __nv_bfloat162* q, float* f, long long* n) {
  p[0] = __float2bfloat16_rd(*f) + __float2bfloat16_ru(*f) * __float2bfloat16_rz(*f);
  p[1] = __ll2bfloat16_rn(*n) - __double2bfloat16(*f) / hsqrt(p[2]);
  *n = __bfloat162ll_rz(hexp(p[3])) + __bfloat162int_rd(hlog(p[4])) + (p[5] < hceil(p[6]));
  q[0] = __hmul2(__hmax2(q[1], __habs2(q[2])), __float22bfloat162_rn({f[0], f[1]}));
  *f = __bfloat1622float2(q[4]).y + __half2float(__half(p[7]));
  atomicAdd(p, p[8]);
  atomicAdd(q, q[5]);
}
KERNEL bit_fields(unsigned* p) {
  p[0] = cuda::bitmask<unsigned>(p[1], p[2]) + cuda::bitfield_extract(p[3], p[4], p[5]) +
         cuda::ptx::bmsk_wrap(p[6], p[7]);
}
KERNEL fences(int* p) {
  cuda::atomic_ref<int, cuda::thread_scope_system> flag(*p);
  cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_system);
  flag.store(flag.load(cuda::memory_order_acquire) + 1, cuda::memory_order_seq_cst);
  cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_block);
  __nv_atomic_thread_fence(__NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
}
KERNEL waiting(cuda::binary_semaphore<cuda::thread_scope_device>* lock,
               cuda::latch<cuda::thread_scope_device>* all) {
  lock->acquire();
  lock->release();
  all->arrive_and_wait();
}
KERNEL barrier_copy(int4* p) {
  __shared__ int4 staged[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  if (threadIdx.x == 0) init(&ready, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(cg::this_thread_block(), staged, p, sizeof staged, ready);
  ready.arrive_and_wait();
  *p = staged[threadIdx.x];
}
KERNEL pipelined_copy(int4* p) {
  __shared__ int4 staged[2];
  auto pipe = cuda::make_pipeline();
  pipe.producer_acquire();
  cuda::memcpy_async(staged, p, cuda::aligned_size_t<16>(16), pipe);
  pipe.producer_commit();
  pipe.consumer_wait();
  __pipeline_memcpy_async(staged + 1, p + 1, 16, 4);
  __pipeline_wait_prior(0);
  *p = staged[threadIdx.x];
}
KERNEL cache_hints(int* p, int* q) {
  const cuda::annotated_ptr<int, cuda::access_property::persisting> kept(p);
  const cuda::annotated_ptr<int, cuda::access_property::streaming> passing(q);
  passing[threadIdx.x] = kept[threadIdx.x];
  cuda::apply_access_property(p, 128, cuda::access_property::normal{});
  cuda::discard_memory(q + 1024, 128);
}

[[noreturn]] __device__ __noinline__ void give_up() {
  __trap();
  __builtin_unreachable();
}
KERNEL never_returns(int* p) {
  if (*p != 0) give_up();
}
