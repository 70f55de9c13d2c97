// An unchanged CUDA program, but for its preflight.
#include <cstdio>
#include <cudacompat/preflight.hpp>

__global__ void existing_kernel(int* p) { *p = 1; }

int main() {
  const auto ready = cudacompat::preflight();
  std::puts((ready ? ready.value() : ready.error().report()).text().c_str());
  return ready ? 0 : 1;
}
