// start_runtime INDEX|all [unstarted]: nvcc's fatbin, under NVIDIA's runtime or ours. The runtime
// has started before the clock does, unless `unstarted` is given.
#include WORKLOAD_SOURCE

#include "harness.hpp"

int main(int count, char** words) {
#define KERNEL(...) reinterpret_cast<const void*>(__VA_ARGS__),
  std::vector<const void*> kernels = {
#include WORKLOAD_LIST
  };
  if (count > 1 && words[1] != std::string("all")) kernels = {kernels.at(std::atoi(words[1]))};

  harness bench;
  if (count < 3) harness::require(cudaFree(nullptr));
  bench.measure(
      [&] {
        for (const void* kernel : kernels) {
          harness::require(cudaLaunchKernel(kernel, bench.count / harness::block, harness::block,
                                            bench.arguments));
        }
      },
      [&] {
        std::vector<CUfunction> functions(kernels.size());
        for (std::size_t i = 0; i < kernels.size(); ++i)
          harness::require(cudaGetFuncBySymbol(&functions[i], kernels[i]));
        return functions;
      });
}
