// Rows 15 and 16: the runtime's hot calls, built once with each runtime, and the bare driver calls.
#include <benchmark/benchmark.h>

#include "harness.hpp"
#include "in_batches.hpp"
#include WORKLOAD_SOURCE

namespace {

/// Like k0. Our runtime remembers less about a kernel whose handle the program has taken.
__global__ void for_driver(int n, float a, const float* x, float* y) {
  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}

template <class Call>
void add(const char* name, bool is_queued, Call call) {
  auto* added = benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    harness::require(cudaSetDevice(0));
    harness::require(call());
    const auto checked = [&] { harness::require(call()); };
    if (is_queued) return in_batches(state, checked);
    for (auto _ : state) checked();
  });
  added->Threads(1);
  if (!is_queued) added->Threads(16);
}

}  // namespace

int main(int count, char** words) {
  harness::require(cudaSetDevice(0));
  cudaFunction_t kernel = nullptr;
  cudaEvent_t marker = nullptr;
  void* bytes = nullptr;
  harness::require(cudaGetFuncBySymbol(&kernel, reinterpret_cast<const void*>(for_driver)));
  harness::require(cudaEventCreateWithFlags(&marker, cudaEventDisableTiming));
  harness::require(cudaMalloc(&bytes, 256));
  CUcontext context = nullptr;
  harness::require(cuCtxGetCurrent(&context));

  add("launch", true, [] {
    k0<<<1, 32>>>(0, 1.0F, nullptr, nullptr);
    return 0;
  });
  add("launch_driver", true, [=] {
    int none = 0;
    float a = 1;
    float* nowhere = nullptr;
    void* arguments[] = {&none, &a, &nowhere, &nowhere};
    return cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr);
  });
  add("record", true, [=] { return cudaEventRecord(marker); });
  add("record_driver", true, [=] { return cuEventRecord(marker, nullptr); });
  add("memset", true, [=] { return cudaMemsetAsync(bytes, 0, 256); });
  add("memset_driver", true,
      [=] { return cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(bytes), 0, 256, nullptr); });

  add("get_device", false, [] {
    int device = 0;
    return cudaGetDevice(&device);
  });
  add("get_device_driver", false, [] {
    int device = 0;
    return cuCtxGetDevice(&device);
  });
  add("set_device", false, [] { return cudaSetDevice(0); });
  add("set_device_driver", false, [=] { return cuCtxSetCurrent(context); });
  add("last_error", false, [] { return cudaGetLastError(); });
  add("attributes", false, [] {
    cudaFuncAttributes all;
    return cudaFuncGetAttributes(&all, k0);
  });
  add("occupancy", false, [] {
    int blocks = 0;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, k0, 128, 0);
  });
  add("occupancy_driver", false, [=] {
    int blocks = 0;
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 128, 0);
  });

  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
  harness::require(cudaGetLastError());
}
