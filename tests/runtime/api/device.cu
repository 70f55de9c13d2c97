#include <thread>

#include "say.cuh"

// Not every toolkit has their header.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

CHAPTER(properties) {
  cudaDeviceProp properties;
  SAY(cudaGetDeviceProperties(&properties, no_such_device));
  SAY(cudaGetDeviceProperties(nullptr, 0));
  SAY(cudaGetDeviceProperties(&properties, 0));
  SHOW(properties.name);
  // Between these lies what only Windows sets, and padding.
  const auto* words = reinterpret_cast<const int*>(&properties);
  for (size_t at = offsetof(cudaDeviceProp, uuid); at < offsetof(cudaDeviceProp, reserved);
       at += 4) {
    if (at < offsetof(cudaDeviceProp, luid) || at >= offsetof(cudaDeviceProp, totalGlobalMem))
      SHOW(at, words[at / 4]);
  }
  for (int name = 0; name <= cudaDevAttrMax; ++name) {
    int value = 0;
    const cudaError_t status = cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(name), 0);
    if (name != 0 && name != cudaDevAttrMax) SHOW(name, status, value);
  }
  cudaGetLastError();
  int device = -1;
  SAY(cudaChooseDevice(&device, &properties));
  SAY(cudaChooseDevice(&device, nullptr));
  char bus[32] = {};
  SAY(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  SAY(cudaDeviceGetPCIBusId(bus, sizeof bus, no_such_device));
  SAY(cudaDeviceGetByPCIBusId(&device, bus));
  SAY(cudaDeviceGetByPCIBusId(&device, "nonsense"));
  size_t width = 0;
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float2>();
  SAY(cudaDeviceGetTexture1DLinearMaxWidth(&width, &floats, 0));
  SHOW(device, bus, width);
}

CHAPTER(settings) {
  unsigned flags = 0;
  int devices[] = {0, no_such_device};
  SAY(cudaSetValidDevices(devices, 1));
  SAY(cudaSetValidDevices(devices + 1, 1));
  SAY(cudaSetValidDevices(nullptr, 0));
  SAY(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  for (const unsigned wanted :
       {3U, 0x100U, 7U, unsigned{cudaDeviceScheduleBlockingSync | cudaDeviceMapHost}}) {
    SAY(cudaSetDeviceFlags(wanted));
    SAY(cudaGetDeviceFlags(&flags));
    SHOW(flags);
  }
  SAY(cudaInitDevice(no_such_device, 0, 0));
  SAY(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
  SAY(cudaFree(nullptr));
  SAY(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  SAY(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  SAY(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  SAY(cudaDeviceReset());
  SAY(cudaGetDeviceFlags(&flags));
  SHOW(flags);

  size_t limit = 0;
  cudaFuncCache cache{};
  cudaSharedMemConfig banks{};
  int least = 0;
  int greatest = 0;
  SAY(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  SAY(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  SAY(cudaDeviceSetLimit(static_cast<cudaLimit>(77), 1));
  SAY(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  SAY(cudaDeviceGetCacheConfig(&cache));
  SAY(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
  SAY(cudaDeviceGetSharedMemConfig(&banks));
  SAY(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  SHOW(limit, cache, banks, least, greatest);
  SAY(cudaCtxResetPersistingL2Cache());
  SAY(cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTargetCurrentDevice,
                                         cudaFlushGPUDirectRDMAWritesToOwner));
  SAY(cudaProfilerStart());
  SAY(cudaProfilerStop());
#if CUDART_VERSION < 13000
  double number = 1.5;
  SAY(cudaThreadSetLimit(cudaLimitStackSize, 2048));
  SAY(cudaThreadGetLimit(&limit, cudaLimitStackSize));
  SAY(cudaThreadSetCacheConfig(cudaFuncCachePreferShared));
  SAY(cudaThreadGetCacheConfig(&cache));
  SAY(cudaSetDoubleForDevice(&number));
  SAY(cudaSetDoubleForHost(&number));
  SHOW(limit, cache, number);
  SAY(cudaThreadSynchronize());
  SAY(cudaThreadExit());
#endif
}

CHAPTER(peers) {
  int answer = -1;
  SAY(cudaDeviceCanAccessPeer(&answer, 0, 0));
  SHOW(answer);
  SAY(cudaDeviceCanAccessPeer(&answer, 0, no_such_device));
  SAY(cudaDeviceGetP2PAttribute(&answer, cudaDevP2PAttrAccessSupported, 0, 0));
  SAY(cudaDeviceEnablePeerAccess(0, 0));
  SAY(cudaDeviceEnablePeerAccess(no_such_device, 0));
  SAY(cudaDeviceDisablePeerAccess(0));
}

CHAPTER(recent_device_calls) {
  cudaAsyncCallbackHandle_t handle = nullptr;
  SAY(cudaDeviceRegisterAsyncNotification(
      0, [](cudaAsyncNotificationInfo_t*, void*, cudaAsyncCallbackHandle_t) {}, nullptr, &handle));
  SAY(cudaDeviceUnregisterAsyncNotification(0, handle));
  SAY(cudaDeviceGetNvSciSyncAttributes(nullptr, 0, cudaNvSciSyncAttrSignal));
#if CUDART_VERSION >= 13000
  const cudaAtomicOperation operation = cudaAtomicOperationIntegerAdd;
  unsigned capabilities = 0;
  SAY(cudaDeviceGetHostAtomicCapabilities(&capabilities, &operation, 1, 0));
  SAY(cudaDeviceGetP2PAtomicCapabilities(&capabilities, &operation, 1, 0, 0));
  cudaLogsCallbackHandle listener = nullptr;
  cudaLogIterator position = 0;
  char text[4096];
  size_t size = sizeof text;
  SAY(cudaLogsRegisterCallback([](void*, cudaLogLevel, char*, size_t) {}, nullptr, &listener));
  SAY(cudaLogsCurrent(&position, 0));
  SAY(cudaLogsDumpToMemory(&position, text, &size, 0));
  SAY(cudaLogsDumpToFile(&position, "/dev/null", 0));
  SAY(cudaLogsUnregisterCallback(listener));
  SHOW(capabilities, size);
#endif
}

CHAPTER(entry_points) {
  void* found = nullptr;
  cudaDriverEntryPointQueryResult outcome{};
  SAY(cudaGetDriverEntryPoint("cuMemAlloc", &found, cudaEnableDefault, &outcome));
  SHOW(found != nullptr, outcome);
  SAY(cudaGetDriverEntryPoint("cuNothing", &found, cudaEnableDefault, &outcome));
  SHOW(found != nullptr, outcome);
  SAY(cudaGetDriverEntryPoint("cuMemAlloc", &found, 8, &outcome));
  void* legacy = nullptr;
  SAY(cudaGetDriverEntryPointByVersion("cuStreamQuery", &legacy, 11000, cudaEnableLegacyStream,
                                       nullptr));
  SAY(cudaGetDriverEntryPointByVersion("cuStreamQuery", &found, 11000, cudaEnableDefault, nullptr));
  SHOW(found == legacy);
  SAY(cudaGetDriverEntryPointByVersion("cuStreamQuery", &found, 99000, cudaEnableDefault,
                                       &outcome));
  const void* table = nullptr;
  const cudaUUID_t no_table{};
  SAY(cudaGetExportTable(&table, &no_table));
}

__global__ void write_to(int* nowhere) { *nowhere = 1; }

CHAPTER(sticky_error) {
  void* memory = nullptr;
  int number = 0;
  cudaFuncAttributes attributes;
  SAY(cudaFuncGetAttributes(&attributes, write_to));
  LAUNCH(write_to<<<1, 1>>>(nullptr));
  SAY(cudaDeviceSynchronize());
  SHOW(cudaGetLastError(), cudaPeekAtLastError());
  SAY(cudaMalloc(&memory, 4));
  SAY(cudaFree(nullptr));
  LAUNCH(write_to<<<1, 1>>>(nullptr));
  LAUNCH(add<<<1, 1>>>(nullptr, 0));
  SAY(cudaFuncGetAttributes(&attributes, write_to));
  SAY(cudaGetDevice(&number));
  SAY(cudaSetDevice(0));
  SAY(cudaGetDeviceCount(&number));
  std::thread([] {
    SHOW(cudaGetLastError());
    SAY(cudaDeviceSynchronize());
  }).join();
}

CHAPTER(own_context) {
  CUcontext own = nullptr;
  CUcontext now = nullptr;
  cuInit(0);
#if CUDART_VERSION >= 13000
  cuCtxCreate(&own, nullptr, 0, 0);
#else
  cuCtxCreate(&own, 0, 0);
#endif
  int* total = zeroed();
  LAUNCH(add<<<2, 2>>>(total, 1));
  cuCtxGetCurrent(&now);
  SHOW(value_at(total), now == own);
  SAY(cudaSetDevice(0));
  cuCtxGetCurrent(&now);
  SHOW(now == own);
  int* other = zeroed();
  LAUNCH(add<<<2, 2>>>(other, 2));
  SHOW(value_at(other));
  cuCtxSetCurrent(own);
  LAUNCH(add<<<2, 2>>>(total, 1));
  SHOW(value_at(total));
  cuCtxDestroy(own);
  LAUNCH(add<<<2, 2>>>(other, 2));
  SHOW(value_at(other));
  cuDevicePrimaryCtxReset(0);
  SAY(cudaDeviceSynchronize());
  total = zeroed();
  LAUNCH(add<<<2, 2>>>(total, 3));
  SHOW(value_at(total));
}
