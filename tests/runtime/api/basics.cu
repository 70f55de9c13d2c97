// What the simulated driver can answer too. ../answers has NVIDIA's own output.
#include <thread>

#include "say.cuh"

__device__ int table[4];
__constant__ float gains[2];
__global__ void read_both(float* out) { *out = gains[1] * table[3]; }

static bool has_context() {
  CUcontext context = nullptr;
  return cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr;
}

static bool primary_is_active() {
  unsigned flags = 0;
  int is_active = 0;
  return cuDevicePrimaryCtxGetState(0, &flags, &is_active) == CUDA_SUCCESS && is_active != 0;
}

CHAPTER(error_names) {
  for (int code = 0; code <= 10000; ++code) {
    const std::string name = cudaGetErrorName(static_cast<cudaError_t>(code));
    if (name != "unrecognized error code") std::cout << code << ' ' << name << '\n';
  }
  SHOW(cudaGetErrorString(cudaSuccess), cudaGetErrorString(static_cast<cudaError_t>(1234)));
  SHOW(cudaGetErrorString(cudaErrorMemoryAllocation));
}

CHAPTER(last_error) {
  SHOW(cudaGetLastError());
  SHOW(cudaSetDevice(no_such_device));
  SHOW(cudaFree(nullptr));
  SHOW(cudaPeekAtLastError());
  std::thread([] { SHOW(cudaPeekAtLastError()); }).join();
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
}

CHAPTER(lazy_start) {
  int number = -1;
  SAY(cudaRuntimeGetVersion(&number));
  SHOW(number / 1000 == CUDART_VERSION / 1000);
  SAY(cudaRuntimeGetVersion(nullptr));
  SAY(cudaDriverGetVersion(&number));
  SAY(cudaDriverGetVersion(nullptr));
  SAY(cudaGetDeviceCount(nullptr));
  SAY(cudaGetDeviceCount(&number));
  SAY(cudaGetDevice(&number));
  SHOW(number);
  SAY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  SAY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, no_such_device));
  SAY(cudaSetDevice(-1));
  SHOW(has_context(), primary_is_active());
  SAY(cudaInitDevice(0, 0, 0));
  SHOW(has_context(), primary_is_active());
  SAY(cudaSetDevice(0));
  SHOW(has_context());
  std::thread([] {
    SHOW(has_context());
    SAY(cudaDeviceSynchronize());
    SHOW(has_context());
  }).join();
  cuCtxSetCurrent(nullptr);
  SAY(cudaFree(nullptr));
  SHOW(has_context());
  cuCtxSetCurrent(nullptr);
  LAUNCH(add<<<1, 1>>>(zeroed(), 1));
  SHOW(has_context());
}

CHAPTER(reset) {
  const int values[] = {1, 2, 3, 4};
  int last = -1;
  SAY(cudaDeviceReset());
  SHOW(primary_is_active());
  for (int life = 0; life < 2; ++life) {
    SAY(cudaMemcpyFromSymbol(&last, table, sizeof last, 3 * sizeof last));
    SHOW(last);
    SAY(cudaMemcpyToSymbol(table, values, sizeof values));
    LAUNCH(add<<<1, 1>>>(zeroed(), 1));
    SAY(cudaDeviceReset());
    SHOW(primary_is_active());
    SAY(cudaGetDevice(&last));
    SHOW(last, primary_is_active());
  }
  SAY(cudaSetDevice(0));
  SHOW(primary_is_active());
  std::thread([] { SAY(cudaDeviceReset()); }).join();
  LAUNCH(add<<<1, 1>>>(zeroed(), 1));
  SAY(cudaDeviceSynchronize());
}

CHAPTER(allocation) {
  void* memory = &memory;
  int host[2] = {5, 6};
  SAY(cudaMalloc(&memory, 0));
  SHOW(memory == nullptr);
  SAY(cudaMalloc(nullptr, 4));
  SAY(cudaMalloc(&memory, size_t{1} << 50));
  SAY(cudaMalloc(&memory, sizeof host));
  SAY(cudaMemcpy(memory, host, sizeof host, cudaMemcpyHostToDevice));
  SAY(cudaMemset(memory, 0x101, sizeof(int)));
  SAY(cudaMemcpy(host, memory, sizeof host, cudaMemcpyDeviceToHost));
  SHOW(host[0], host[1]);
  SAY(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault));
  SAY(cudaMemcpy(memory, host, 4, static_cast<cudaMemcpyKind>(9)));
  SAY(cudaMemset(nullptr, 0, 0));
  SAY(cudaFree(memory));
}

CHAPTER(symbols) {
  const float values[] = {0.5F, 2};
  float read[2] = {};
  size_t size = 0;
  void* address = nullptr;
  SAY(cudaGetSymbolSize(&size, table));
  SHOW(size);
  SAY(cudaGetSymbolAddress(&address, gains));
  SAY(cudaGetSymbolAddress(&address, size));
  SAY(cudaGetSymbolSize(&size, reinterpret_cast<const void*>(add)));
  SAY(cudaMemcpyToSymbol(gains, values, sizeof values));
  SAY(cudaMemcpyToSymbolAsync(gains, values + 1, sizeof(float)));
  SAY(cudaMemcpyFromSymbolAsync(read, gains, sizeof read));
  SAY(cudaStreamSynchronize(nullptr));
  SHOW(read[0], read[1]);
  SAY(cudaMemcpyToSymbol(gains, values, sizeof values, 4));
  SAY(cudaMemcpyToSymbol(gains, values, 4, ~size_t{0}));
  SAY(cudaMemcpyToSymbol(gains, values, 4, 0, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpyFromSymbol(read, gains, 4, 0, cudaMemcpyHostToDevice));
  SAY(cudaMemcpyToSymbol(size, values, 4));
  SAY(cudaMemcpyToSymbol(size, values, 0));
}

static int* after_launching(int* total) {
  add<<<2, 3>>>(total, 1);
  return total;
}

CHAPTER(launch_errors) {
  int* total = zeroed();
  LAUNCH(add<<<1, 1>>>(after_launching(total), 1));
  LAUNCH(add<<<0, 1>>>(total, 1));
  LAUNCH(add<<<1, 2048>>>(total, 1));
  LAUNCH(add<<<1, 1, 1 << 20>>>(total, 1));
  SAY(cudaLaunchKernel(static_cast<const void*>(nullptr), 1, 1, nullptr, 0, nullptr));
  SAY(cudaFuncGetAttributes(nullptr, add));
  SAY(cudaDeviceSynchronize());
}
