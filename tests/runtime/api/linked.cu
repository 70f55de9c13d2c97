// Only with -rdc: code that calls into another source, and launches from the device.
#include "say.cuh"

extern __device__ int triple(int value);
extern __device__ int table[4];
__global__ void across_sources(int* out) { *out = triple(table[2]); }

CHAPTER(device_link) {
  const int values[] = {1, 2, 3, 4};
  int* out = zeroed();
  SAY(cudaMemcpyToSymbol(table, values, sizeof values));
  LAUNCH(across_sources<<<1, 1>>>(out));
  SHOW(value_at(out));
}

__global__ void launch_children(int* total) { add<<<2, 2>>>(total, 3); }

CHAPTER(recent_dynamic_parallelism) {
  int* total = zeroed();
  LAUNCH(launch_children<<<1, 2>>>(total));
  SHOW(value_at(total));
}
