#include <cooperative_groups.h>

#include <thread>

#include "say.cuh"

__global__ void __launch_bounds__(256) use_shared(int* out) {
  extern __shared__ int sized_at_launch[];
  __shared__ int fixed[64];
  fixed[threadIdx.x % 64] = sized_at_launch[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = fixed[1] % 64 + sized_at_launch[1];
}

__global__ void across_grid(int* total) {
  atomicAdd(total, 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) *total *= 10;
}

static void describe(const void* kernel) {
  cudaFuncAttributes it{};
  SAY(cudaFuncGetAttributes(&it, kernel));
  SHOW(it.sharedSizeBytes, it.localSizeBytes, it.maxThreadsPerBlock, it.numRegs, it.ptxVersion,
       it.binaryVersion);
  SHOW(it.maxDynamicSharedSizeBytes, it.preferredShmemCarveout, it.nonPortableClusterSizeAllowed,
       it.cacheModeCA);
}

CHAPTER(functions) {
  const auto* kernel = reinterpret_cast<const void*>(use_shared);
  int* out = zeroed();
  describe(kernel);
  LAUNCH(use_shared<<<1, 512, 4096>>>(out));
  LAUNCH(use_shared<<<1, 32, 60000>>>(out));
  SAY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 30));
  SAY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  SAY(cudaFuncSetAttribute(kernel, static_cast<cudaFuncAttribute>(1), 1));
  SAY(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferShared));
  SAY(cudaFuncSetSharedMemConfig(kernel, cudaSharedMemBankSizeFourByte));
  LAUNCH(use_shared<<<1, 32, 60000>>>(out));
  describe(kernel);
  cudaFunction_t function = nullptr;
  SAY(cudaGetFuncBySymbol(&function, kernel));
  int limit = 0;
  cuFuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
  SHOW(limit);
  int blocks = 0;
  size_t bytes = 0;
  const char* name = "";
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 128, 30000));
  SHOW(blocks);
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 64, 0,
                                                             cudaOccupancyDisableCachingOverride));
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, kernel, 128, 0));
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 0, 0));
  SAY(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, kernel, 4, 128));
  SAY(cudaFuncGetName(&name, kernel));
  SHOW(blocks, bytes, name, value_at(out));
  SAY(cudaDeviceReset());
  describe(kernel);
}

#if CUDART_VERSION < 13000
// The runtime of CUDA 12 has these, though its nvcc does not use them yet.
extern "C" cudaError_t __cudaGetKernel(cudaKernel_t*, const void*);
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);
extern "C" cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t, dim3, dim3, void**, size_t,
                                               cudaStream_t);
#endif

CHAPTER(occupancy) {
  const auto ask = [] {
    for (const size_t shared : {0, 20000, 20000, 60000}) {
      int blocks = -1;
      const cudaError_t status =
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 64, shared);
      SHOW(shared, status, blocks);
    }
  };
  ask();
  SAY(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  ask();
  SAY(cudaFuncSetCacheConfig(use_shared, cudaFuncCachePreferShared));
  ask();
  SAY(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  SAY(cudaFuncSetAttribute(use_shared, cudaFuncAttributePreferredSharedMemoryCarveout, 30));
  ask();
}

CHAPTER(launches) {
  int* total = zeroed();
  int amount = 1;
  void* arguments[] = {&total, &amount};
  SAY(cudaLaunchKernel(reinterpret_cast<const void*>(add), dim3(2, 2), dim3(1, 2, 2), arguments, 0,
                       new_stream()));
  SAY(cudaDeviceSynchronize());
  SAY(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(across_grid), 4, 8, arguments, 0,
                                  nullptr));
  SAY(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(across_grid), 1 << 20, 8, arguments,
                                  0, nullptr));
  SAY(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(across_grid), 0, 8, arguments, 0,
                                  nullptr));
  LAUNCH(add<<<dim3(1, 70000), 1>>>(total, 1));
  LAUNCH(add<<<1, dim3(64, 64)>>>(total, 1));
  SHOW(value_at(total));
  cudaLaunchAttribute attributes[] = {{cudaLaunchAttributeProgrammaticStreamSerialization},
                                      {cudaLaunchAttributeCooperative}};
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].val.cooperative = 1;
  cudaLaunchConfig_t config{2, 2, 0, nullptr, attributes, 1};
  SAY(cudaLaunchKernelEx(&config, add, total, 5));
  config.attrs = attributes + 1;
  SAY(cudaLaunchKernelEx(&config, across_grid, total));
  config = {0, 1};
  SAY(cudaLaunchKernelEx(&config, add, total, 5));

  cudaKernel_t handle = nullptr;
  SAY(cudaGetKernel(&handle, add));
  SAY(cudaLaunchKernel(static_cast<const void*>(handle), 1, 1, arguments, 0, nullptr));
  SHOW(value_at(total));
#if CUDART_VERSION < 13000
  SAY(__cudaGetKernel(&handle, reinterpret_cast<const void*>(add)));
  SAY(__cudaLaunchKernel(handle, 1, 1, arguments, 0, nullptr));
  SAY(__cudaLaunchKernel_ptsz(handle, 1, 1, arguments, 0, nullptr));
  SHOW(value_at(total));
  cudaLaunchParams one{reinterpret_cast<void*>(across_grid), 2, 2, arguments, 0, new_stream()};
  SAY(cudaLaunchCooperativeKernelMultiDevice(&one, 1));
  SHOW(value_at(total));
#endif
}

CHAPTER(many_threads) {
  int* total = zeroed();
  std::vector<std::thread> threads;
  for (int i = 0; i < 16; ++i) {
    threads.emplace_back([=] {
      const cudaStream_t stream = new_stream();
      int* own = zeroed();
      for (int step = 0; step < 100; ++step) {
        use_shared<<<1, 32, 128, stream>>>(own);
        add<<<1, 1, 0, stream>>>(total, 1 + cudaGetLastError());
      }
      cudaStreamSynchronize(stream);
    });
  }
  for (std::thread& each : threads) each.join();
  SHOW(value_at(total));
}

CHAPTER(recent_execution_calls) {
  int* total = zeroed();
  int amount = 1;
  void* arguments[] = {&total, &amount};
  size_t offset = 0;
  size_t size = 0;
  SAY(cudaFuncGetParamInfo(reinterpret_cast<const void*>(add), 1, &offset, &size));
  SAY(cudaFuncGetParamInfo(reinterpret_cast<const void*>(add), 2, &offset, &size));
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{4, 2, 0, nullptr, &cluster, 1};
  int largest = 0;
  int at_once = 0;
  SAY(cudaOccupancyMaxPotentialClusterSize(&largest, add, &config));
  SAY(cudaOccupancyMaxActiveClusters(&at_once, add, &config));
  SAY(cudaLaunchKernelEx(&config, add, total, 1));
  cudaKernel_t handle = nullptr;
  SAY(cudaGetKernel(&handle, add));
  SAY(cudaKernelSetAttributeForDevice(handle, cudaFuncAttributePreferredSharedMemoryCarveout, 25,
                                      0));
  describe(reinterpret_cast<const void*>(add));
  SHOW(cuLaunchKernel(reinterpret_cast<CUfunction>(handle), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments,
                      nullptr));
  SHOW(offset, size, largest, at_once, value_at(total));
}

CHAPTER(recent_stray_kernels) {
  static char zeros[512];
  cudaFuncAttributes attributes;
  cudaFunction_t function = nullptr;
  cudaKernel_t handle = nullptr;
  int* total = zeroed();
  int amount = 1;
  void* arguments[] = {&total, &amount};
  SAY(cudaGetFuncBySymbol(&function, zeros));
  SAY(cudaGetKernel(&handle, static_cast<const void*>(zeros)));
  SAY(cudaLaunchKernel(static_cast<const void*>(zeros), 1, 1, arguments, 0, nullptr));
  SAY(cudaFuncGetAttributes(&attributes, static_cast<const void*>(zeros)));
  SAY(cudaLaunchKernel(reinterpret_cast<const void*>(describe), 1, 1, arguments, 0, nullptr));
  SAY(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(add)));
#if CUDART_VERSION >= 13000
  SAY(cudaLaunchKernel(static_cast<const void*>(function), 1, 1, arguments, 0, nullptr));
#endif

  SHOW(value_at(total));
}

CHAPTER(recent_libraries) {
  constexpr char ptx[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 seen = 3;
.visible .global .attribute(.managed) .u32 shared = 4;
.visible .entry note(.param .u32 value) {
  .reg .u32 %r;
  ld.param.u32 %r, [value];
  st.global.u32 [seen], %r;
  ret;
})";
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  void* variable = nullptr;
  size_t size = 0;
  unsigned count = 0;
  const char* name = "";
  SAY(cudaLibraryLoadFromFile(&library, "/no/such/file", nullptr, nullptr, 0, nullptr, nullptr, 0));
  SAY(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SAY(cudaLibraryGetKernel(&kernel, library, "nothing"));
  SAY(cudaLibraryGetKernelCount(&count, library));
  SAY(cudaLibraryEnumerateKernels(&kernel, 1, library));
  SAY(cudaLibraryGetKernel(&kernel, library, "note"));
  SAY(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000,
                                      0));
  describe(kernel);
  SAY(cudaFuncGetName(&name, static_cast<const void*>(kernel)));
  void* arguments[] = {&count};
  SAY(cudaLaunchKernel(static_cast<const void*>(kernel), 1, 1, arguments, 0, nullptr));
  SAY(cudaLibraryGetGlobal(&variable, &size, library, "seen"));
  SHOW(name, size, value_at(static_cast<int*>(variable)));
  SAY(cudaLibraryGetManaged(&variable, &size, library, "shared"));
  SHOW(*static_cast<int*>(variable));
  SAY(cudaLibraryGetUnifiedFunction(&variable, library, "nothing"));

  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaKernelNodeParams parameters{kernel, 1, 1, 0, arguments};
  cudaGraphCreate(&graph, 0);
  SAY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  parameters = {};
  SAY(cudaGraphKernelNodeGetParams(node, &parameters));
  SHOW(parameters.func == kernel, parameters.func == nullptr, parameters.gridDim.x);
  SAY(cudaGraphDestroy(graph));
  SAY(cudaLibraryUnload(library));
}
