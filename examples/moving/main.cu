// A program that keeps NVIDIA's runtime, and moves its kernels into a bundle.
#include <cstdio>
#include <cudacompat/cudacompat.hpp>

#include "moved.hpp"

__global__ void count(float* values) { values[threadIdx.x] = threadIdx.x; }

int main() {
  // Step 1: learn at the start, in words, whether the <<<>>> kernels will run.
  if (const auto ready = cudacompat::preflight(); !ready) {
    std::puts(ready.error().message().c_str());
    return 1;
  }
  float* values = nullptr;
  cudaStream_t stream = nullptr;
  cudaMalloc(&values, 32 * sizeof(float));
  cudaStreamCreate(&stream);
  count<<<1, 32, 0, stream>>>(values);

  // Step 2: move kernels into a bundle, one at a time. This was scale<<<1, 32, 0, stream>>>(...).
  const auto scale = cudacompat::select<void(float*, float)>(moved, "scale").value();
  scale.launch({1, 32, 0, stream}, values, 2.0F).value();

  float last = 0;
  cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("31 * 2 = %g\n", last);
  return last == 62 ? 0 : 1;
}
