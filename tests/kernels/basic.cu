// A little of everything that select() has to find, check and launch.
#include <cstdint>

#ifndef GAIN
#define GAIN 1
#endif

struct range {
  float low, high;
};

__constant__ float weights[4] = {1, 2, 3, 4};

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += GAIN * a * x[i];
}

__global__ void report_architecture(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__ / 10;
#endif
}

namespace ns {

template <class T>
__global__ void scale(T* values, T factor) {
  values[threadIdx.x] *= factor;
}

__global__ void clamp(float* values, range limits) {
  values[threadIdx.x] = fminf(fmaxf(values[threadIdx.x], limits.low), limits.high);
}

}  // namespace ns

__global__ void add(int* values) { values[threadIdx.x] += 1; }
__global__ void add(const float* from, float* to) { to[threadIdx.x] += from[threadIdx.x]; }

namespace {
__global__ void hidden(std::uint64_t* out) { *out = UINT64_MAX; }
}  // namespace

template <int N, class T>
__global__ void fill(T* values) {
  values[threadIdx.x] = N * weights[0];
}
