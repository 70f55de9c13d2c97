#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

template <int Cells>
__device__ void sum_in_tiles(int* values) {
  __shared__ int staged[Cells];
  const auto block = cg::this_thread_block();
  staged[Cells - 1 - threadIdx.x] = values[threadIdx.x];
  const auto tile = cg::tiled_partition<128>(block);
  const int sum = cg::reduce(tile, values[threadIdx.x], cg::plus<int>());
  block.sync();
  values[threadIdx.x] = 1000 * sum + staged[Cells - 1024 + threadIdx.x];
}

extern "C" __global__ void with_room(int* values) { sum_in_tiles<1024>(values); }
extern "C" __global__ void without_room(int* values) { sum_in_tiles<12 * 1024>(values); }
