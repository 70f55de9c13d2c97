// start_runtime first|all: what users have today, nvcc's fatbin under the CUDA runtime.
#include WORKLOAD_SOURCE

#include "harness.hpp"

int main(int count, char** words) {
#define KERNEL(...) reinterpret_cast<const void*>(__VA_ARGS__),
  std::vector<const void*> kernels = {
#include WORKLOAD_LIST
  };
  if (count > 1 && words[1] == std::string("first")) kernels.resize(1);

  harness bench;
  harness::require(cudaFree(nullptr));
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
