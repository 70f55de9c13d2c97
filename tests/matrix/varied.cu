// Kernels of many kinds, for the old JITs to compile.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cassert>
#include <cstdio>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/tuple>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

#define KERNEL extern "C" __global__ void
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL axpy(float a, const float* __restrict__ x, float* y) { y[I] += a * x[I]; }
KERNEL trigonometry(float* p) { p[I] = sinf(p[I]) + atan2f(p[I], 2) + tanhf(p[I]); }
KERNEL special_functions(double* p) { p[I] = erf(p[I]) + lgamma(p[I]) + pow(p[I], 1.5) + j0(p[I]); }
KERNEL fast_math(float* p) { p[I] = __expf(p[I]) + __fdividef(1, p[I]) + rsqrtf(p[I]); }
KERNEL bit_tricks(unsigned* p) {
  p[I] = __popc(p[I]) + __clz(p[I]) + __brev(p[I]) + __byte_perm(p[0], p[1], p[2]);
}
KERNEL wide_integers(unsigned long long* p) { p[I] = __umul64hi(p[I], p[0]) + p[I] / p[1]; }
KERNEL dot_of_bytes(int* p) { p[I] = __dp4a(p[I], p[0], 1); }
KERNEL vector_copy(const float4* from, float4* to) { to[I] = __ldg(from + I); }
KERNEL partial_vector(const int4* from, int* to) {
  const int4 value = from[I];
  to[I] = value.x + value.y + value.z;
}

KERNEL integer_atomics(int* p) { atomicAdd(p, atomicMax(p + 1, I) + atomicCAS(p + 2, 0, 1)); }
KERNEL float_atomics(float* p, double* q) { atomicAdd(q, atomicAdd(p, 1.0F)); }
KERNEL scoped_atomics(int* p) {
  atomicAdd_block(p, 1);
  __threadfence_system();
  atomicAdd_system(p + 1, 1);
}
KERNEL std_atomic(int* p) { cuda::atomic_ref<int, cuda::thread_scope_device>(*p).fetch_add(1); }
KERNEL std_fence(int* p) {
  *p = 1;
  cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
}

KERNEL transpose(float* p) {
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = p[I];
  __syncthreads();
  p[I] = tile[threadIdx.x][threadIdx.y];
}
KERNEL dynamic_shared(int* p) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = p[I];
  p[I] = __syncthreads_count(cells[0] > 0);
}
KERNEL shuffles(float* p) { p[I] = __shfl_xor_sync(~0U, p[I], 1) + __shfl_down_sync(~0U, p[I], 2); }
KERNEL votes(unsigned* p) {
  p[I] = __ballot_sync(__activemask(), p[I]) + __match_any_sync(~0U, p[I]);
}
KERNEL texture_read(cudaTextureObject_t image, float* p) { p[I] = tex2D<float>(image, p[0], p[1]); }
KERNEL surface_write(cudaSurfaceObject_t image) { surf2Dwrite(1.0F, image, 4 * I, 0); }
KERNEL printing(int n) { printf("%d %f\n", n, 0.5); }
KERNEL asserting(int n) { assert(n > 0); }
KERNEL heap(int** p) { p[I] = new int(1); }
KERNEL sleeping(long long* p) {
  __nanosleep(10);
  *p = clock64();
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
KERNEL recursion(int* p) { p[I] = fibonacci(p[I]); }

KERNEL half_math(__half2* p) { p[I] = __hfma2(p[I], h2exp(p[0]), __hmax2(p[1], p[2])); }
KERNEL half_atomics(__half* p) { atomicAdd(p, __float2half(1)); }
KERNEL bf16_conversions(__nv_bfloat16* p) { p[I] = __float2bfloat16(2 * __bfloat162float(p[I])); }
KERNEL bf16_math(__nv_bfloat162* p) { p[I] = __hmul2(p[I], __hadd2(p[1], p[2])); }
KERNEL tensor_cores(const __half* in, float* out) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  wmma::load_matrix_sync(a, in, 16);
  wmma::load_matrix_sync(b, in + 256, 16);
  wmma::mma_sync(sum, a, b, sum);
  wmma::store_matrix_sync(out, sum, 16, wmma::mem_row_major);
}

KERNEL group_reduce(int* p) {
  p[I] = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), p[I], cg::plus<int>());
}
KERNEL group_scan(int* p) { p[I] = cg::inclusive_scan(cg::coalesced_threads(), p[I]); }
KERNEL grid_sync(int* p) {
  p[I] = 1;
  cg::this_grid().sync();
}
KERNEL async_copy(int4* p) {
  __shared__ int4 staged[64];
  cg::memcpy_async(cg::this_thread_block(), staged, p, sizeof staged);
  cg::wait(cg::this_thread_block());
  p[I] = staged[0];
}

KERNEL cub_reduce(float* p) { p[I] = cub::BlockReduce<float, 128>().Sum(p[I]); }
KERNEL cub_scan(int* p) { cub::BlockScan<int, 128>().ExclusiveSum(p[I], p[I]); }
KERNEL cub_warp(int* p) {
  __shared__ cub::WarpReduce<int>::TempStorage storage;
  p[I] = cub::WarpReduce<int>(storage).Sum(p[I]);
}
KERNEL cub_sort(int* p) {
  int keys[2] = {p[2 * I], p[2 * I + 1]};
  cub::BlockRadixSort<int, 128, 2>().Sort(keys);
  p[I] = keys[0];
}
KERNEL std_complex(cuda::std::complex<float>* p) { p[I] = exp(p[I]) * conj(p[0]); }
KERNEL std_containers(int* p) {
  const cuda::std::array<int, 3> values = {p[0], p[1], p[2]};
  p[I] = cuda::std::get<1>(cuda::std::make_tuple(values[0], values[p[3]]));
}

struct lookup {
  int values[64];
};
KERNEL grid_constant(const __grid_constant__ lookup table, const int** p) { *p = table.values; }
struct oversized {
  int values[2000];
};
KERNEL large_parameters(oversized table, int* p) { *p = table.values[I]; }
