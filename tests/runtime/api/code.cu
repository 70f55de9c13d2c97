// What the program's own code can tell of how it is loaded.
#include <dlfcn.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <filesystem>

#include "say.cuh"

__managed__ int on_both = 5;
__managed__ double unused_by_kernels[2] = {1.5, 2.5};
__global__ void double_on_both() { on_both *= 2; }

CHAPTER(managed_variables) {
  on_both += 1;
  LAUNCH(double_on_both<<<1, 1>>>());
  SAY(cudaDeviceSynchronize());
  int read = 0;
  size_t size = 0;
  void* address = nullptr;
  SAY(cudaMemcpyFromSymbol(&read, on_both, sizeof read));
  SAY(cudaGetSymbolSize(&size, unused_by_kernels));
  SAY(cudaGetSymbolAddress(&address, on_both));
  SHOW(on_both, read, size, unused_by_kernels[1], address == &on_both);
  SAY(cudaDeviceReset());
  LAUNCH(double_on_both<<<1, 1>>>());
  SAY(cudaDeviceSynchronize());
  SHOW(on_both);
}

__device__ int triple(int value) { return 3 * value; }
__device__ int (*chosen)(int) = triple;
__global__ void call_through(int* value, int (*function)(int)) {
  *value = function(*value + 2);
  printf("from the device: %d\n", *value);
}

CHAPTER(function_pointers) {
  int (*function)(int) = nullptr;
  SAY(cudaMemcpyFromSymbol(&function, chosen, sizeof function));
  int* value = zeroed();
  LAUNCH(call_through<<<1, 1>>>(value, function));
  SHOW(value_at(value));
}

CHAPTER(thrust_scan) {
  thrust::device_vector<int> values(100000, 3);
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  SHOW(int{values.back()}, thrust::reduce(values.begin(), values.begin() + 100));
}

CHAPTER(plug_in) {
  const std::string path = std::filesystem::read_symlink("/proc/self/exe").string() + ".so";
  for (int life = 0; life < 2; ++life) {
    void* library = dlopen(path.c_str(), RTLD_NOW);
    const auto call = reinterpret_cast<int (*)()>(dlsym(library, "call_plug_in"));
    call();
    SHOW(call(), cudaGetLastError());
    dlclose(library);
    LAUNCH(add<<<1, 1>>>(zeroed(), 1));
  }
}

namespace {

__global__ void count_once(int* total) { ++*total; }

/// Launches before `main` and after it, if the environment asks.
struct outside_main {
  outside_main() {
    if (std::getenv("LAUNCH_OUTSIDE_MAIN") == nullptr) return;
    total = zeroed();
    LAUNCH(count_once<<<1, 1>>>(total));
  }
  ~outside_main() {
    if (total == nullptr) return;
    LAUNCH(count_once<<<1, 1>>>(total));
    SHOW(value_at(total));
    SAY(cudaFree(total));
  }

  int* total = nullptr;
};

const std::ios_base::Init streams_first;
const outside_main watcher;

}  // namespace
