#include <cstdio>

__global__ void fill(int* out) { *out = 1; }

extern "C" int launch() {
  fill<<<1, 1>>>(nullptr);
  const cudaError_t status = cudaGetLastError();
  std::printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status));
  return status;
}
