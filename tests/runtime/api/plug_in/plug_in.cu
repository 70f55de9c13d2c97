__device__ int calls = 10;
__global__ void count_call() { ++calls; }

extern "C" int call_plug_in() {
  int seen = 0;
  count_call<<<1, 1>>>();
  cudaMemcpyFromSymbol(&seen, calls, sizeof seen);
  return seen;
}
