// An ordinary CUDA program, which does not know that it runs on cudacompat.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <cstdio>

__global__ void square(long long* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
}

int main() {
  // With no driver or no GPU, this says so and names a remedy.
  if (const cudaError_t status = cudaSetDevice(0)) {
    std::puts(cudaGetErrorString(status));
    return 1;
  }
  constexpr int count = 1000;
  thrust::device_vector<long long> values(count);
  thrust::sequence(values.begin(), values.end(), 1);
  square<<<(count + 255) / 256, 256>>>(values.data().get(), count);
  const long long sum = thrust::reduce(values.begin(), values.end());

  std::printf("The first %d squares add up to %lld.\n", count, sum);
  return sum == 1LL * count * (count + 1) * (2 * count + 1) / 6 ? 0 : 1;
}
