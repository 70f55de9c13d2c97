// start_cudacompat INDEX|all [started]. Nothing of cudacompat runs before the clock starts, unless
// `started` has it make a buffer first, as the runtime always has.
#include <cudacompat/cudacompat.hpp>

#include "harness.hpp"
#include "workload.hpp"

int main(int count, char** words) {
#define KERNEL(...) #__VA_ARGS__,
  const std::vector<const char*> names = {
#include WORKLOAD_LIST
  };
  using signature = void(int, float, CUdeviceptr, CUdeviceptr);
  const bool wants_one = count > 1 && words[1] != std::string("all");
  const char* one = wants_one ? names.at(std::stoul(words[1])) : nullptr;

  harness bench;
  if (count > 2) cudacompat::device_buffer<float>::allocate(1).value();
  std::vector<CUfunction> functions;
  functions.reserve(names.size());
  const auto launch = [&](const cudacompat::kernel<signature>& kernel) {
    kernel
        .launch({bench.count / harness::block, harness::block}, bench.count, bench.a, bench.x,
                bench.y)
        .value();
    functions.push_back(kernel.native_handle());
  };
  bench.measure(
      [&] {
        if (wants_one) return launch(cudacompat::select<signature>(workload, one).value());
        const cudacompat::module loaded = cudacompat::select(workload).value();
        for (const char* name : names) launch(loaded.kernel<signature>(name).value());
      },
      [&] { return functions; });
}
