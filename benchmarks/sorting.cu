// thrust::sort from PTX, whose `bmsk` is rewritten for a driver before 510. The order is checked.
#include <benchmark/benchmark.h>
#include <thrust/device_vector.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

int main(int count, char** words) {
  std::vector<unsigned> keys(1 << 26);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  const thrust::device_vector<unsigned> shuffled = keys;
  thrust::device_vector<unsigned> sorted = keys;
  thrust::sort(sorted.begin(), sorted.end());
  std::vector<unsigned> found(keys.size());
  thrust::copy(sorted.begin(), sorted.end(), found.begin());
  const auto sum = [](const auto& all) { return std::accumulate(all.begin(), all.end(), 0ULL); };
  if (!std::is_sorted(found.begin(), found.end()) || sum(found) != sum(keys)) return 1;

  // Thrust's own allocations would take longer than its kernels, and hide a difference.
  thrust::device_memory_resource device;
  thrust::mr::new_delete_resource host;
  thrust::mr::disjoint_unsynchronized_pool_resource pool(&device, &host);
  thrust::mr::allocator<char, decltype(pool)> scratch(&pool);
  benchmark::RegisterBenchmark("sort", [&](benchmark::State& state) {
    for (auto _ : state) {
      state.PauseTiming();
      sorted = shuffled;
      state.ResumeTiming();
      thrust::sort(thrust::cuda::par(scratch), sorted.begin(), sorted.end());
    }
  })->UseRealTime();
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
}
