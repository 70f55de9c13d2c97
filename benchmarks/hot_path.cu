// Rows 1 to 3: a repeated select and a launch, beside the runtime and the bare driver calls.
#include <benchmark/benchmark.h>

#include <cudacompat/cudacompat.hpp>

#include "harness.hpp"
#include "in_batches.hpp"
#include "workload.hpp"
#include WORKLOAD_SOURCE

namespace {

using signature = void(int, float, const float*, float*);

/// Each thread of a benchmark needs the context too.
cudacompat::kernel<signature> selected() {
  return cudacompat::select<signature>(workload, "k0").value();
}

template <class Call>
void repeat(benchmark::State& state, const Call& call) {
  selected();
  call();
  for (auto _ : state) call();
}

template <class T>
void keep(const cudacompat::result<T>& result) {
  if (!result) std::abort();
  benchmark::DoNotOptimize(result.value().target());
}

void select_module(benchmark::State& state) {
  repeat(state, [] { keep(cudacompat::select(workload)); });
}

void select_kernel(benchmark::State& state) {
  repeat(state, [] { keep(cudacompat::select<signature>(workload, "k0")); });
}

void context_id(benchmark::State& state) {
  unsigned long long id = 0;
  repeat(state, [&] { harness::require(cuCtxGetId(nullptr, &id)); });
}

void kernel_function(benchmark::State& state) {
  cudaKernel_t kernel = nullptr;
  CUfunction function = nullptr;
  harness::require(cudaGetKernel(&kernel, k0));
  repeat(state, [&] { harness::require(cuKernelGetFunction(&function, kernel)); });
}

void function_by_symbol(benchmark::State& state) {
  cudaFunction_t function = nullptr;
  repeat(state, [&] {
    harness::require(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(k0)));
  });
}

void launch_cudacompat(benchmark::State& state) {
  const auto kernel = selected();
  in_batches(state, [&] { kernel.launch({1, 32}, 0, 1.0F, nullptr, nullptr).value(); });
}

void launch_runtime(benchmark::State& state) {
  in_batches(state, [] { k0<<<1, 32>>>(0, 1.0F, nullptr, nullptr); });
  harness::require(cudaGetLastError());
}

void launch_driver(benchmark::State& state) {
  CUfunction kernel = selected().native_handle();
  int count = 0;
  float a = 1;
  float* none = nullptr;
  void* arguments[] = {&count, &a, &none, &none};
  in_batches(state, [&] {
    harness::require(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  });
}

BENCHMARK(select_module);
BENCHMARK(select_kernel)->Threads(1)->Threads(16);
BENCHMARK(context_id)->Threads(1)->Threads(16);
BENCHMARK(kernel_function);
BENCHMARK(function_by_symbol)->Threads(1)->Threads(16);
BENCHMARK(launch_cudacompat);
BENCHMARK(launch_runtime);
BENCHMARK(launch_driver);

}  // namespace

BENCHMARK_MAIN();
