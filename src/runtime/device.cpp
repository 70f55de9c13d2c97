// Device management, peers and the profiler.
#include <algorithm>

#include "runtime/call.hpp"
#include "runtime/channel_format.hpp"
#include "runtime/contexts.hpp"
#include "runtime/variables.hpp"

// Not every toolkit has the headers of these.
CUDACOMPAT_API cudaError_t cudaProfilerStart();
CUDACOMPAT_API cudaError_t cudaProfilerStop();
extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();

namespace cudacompat::runtime {
namespace {

cudaError_t reset_device() {
  reset_with_code(current_device());
  return cudaSuccess;
}

cudaError_t set_flags(int device, unsigned flags) {
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  require((flags & ~unsigned{cudaDeviceMask}) == 0 && (schedule & (schedule - 1)) == 0);
  flags &= ~unsigned{cudaDeviceMapHost};  // It is always on.
  const auto& set = CU(cuDevicePrimaryCtxSetFlags_v2);
  return set ? set(device, flags) : CU_FIRST(cuDevicePrimaryCtxSetFlags)(device, flags);
}

}  // namespace

DELEGATE(cudaDeviceReset, 0, driver, , reset_device)
FORWARD(cudaDeviceSynchronize, 0, context, cuCtxSynchronize)
FORWARD(cudaDeviceSetLimit, 2, context, cuCtxSetLimit)
FORWARD(cudaDeviceGetLimit, 2, context, cuCtxGetLimit)
FORWARD(cudaDeviceGetCacheConfig, 1, context, cuCtxGetCacheConfig)
FORWARD(cudaDeviceSetCacheConfig, 1, context, cuCtxSetCacheConfig)
FORWARD(cudaDeviceGetSharedMemConfig, 1, context, cuCtxGetSharedMemConfig)
FORWARD(cudaDeviceSetSharedMemConfig, 1, context, cuCtxSetSharedMemConfig)
FORWARD(cudaDeviceGetStreamPriorityRange, 2, context, cuCtxGetStreamPriorityRange)
FORWARD(cudaCtxResetPersistingL2Cache, 0, context, cuCtxResetPersistingL2Cache)
FORWARD(cudaDeviceGetByPCIBusId, 2, driver, cuDeviceGetByPCIBusId)
FORWARD(cudaDeviceGetPCIBusId, 3, driver, cuDeviceGetPCIBusId)
FORWARD(cudaDeviceFlushGPUDirectRDMAWrites, 2, context, cuFlushGPUDirectRDMAWrites)
FORWARD(cudaDeviceRegisterAsyncNotification, 4, driver, cuDeviceRegisterAsyncNotification)
FORWARD(cudaDeviceUnregisterAsyncNotification, 2, driver, cuDeviceUnregisterAsyncNotification)
FORWARD(cudaDeviceGetNvSciSyncAttributes, 3, driver, cuDeviceGetNvSciSyncAttributes)
FORWARD(cudaDeviceGetP2PAttribute, 4, driver, cuDeviceGetP2PAttribute)
FORWARD(cudaDeviceCanAccessPeer, 3, driver, cuDeviceCanAccessPeer)
FORWARD(cudaProfilerStart, 0, context, cuProfilerStart)
FORWARD(cudaProfilerStop, 0, context, cuProfilerStop)

#if CUDART_VERSION >= 13000
FORWARD(cudaDeviceGetHostAtomicCapabilities, 4, driver, cuDeviceGetHostAtomicCapabilities)
FORWARD(cudaDeviceGetP2PAtomicCapabilities, 5, driver, cuDeviceGetP2PAtomicCapabilities)
#else
DELEGATE(cudaThreadExit, 0, driver, , reset_device)
FORWARD(cudaThreadSynchronize, 0, context, cuCtxSynchronize)
FORWARD(cudaThreadSetLimit, 2, context, cuCtxSetLimit)
FORWARD(cudaThreadGetLimit, 2, context, cuCtxGetLimit)
FORWARD(cudaThreadGetCacheConfig, 1, context, cuCtxGetCacheConfig)
FORWARD(cudaThreadSetCacheConfig, 1, context, cuCtxSetCacheConfig)
#endif

CALL(cudaGetDeviceCount, nothing, , (int* count)) {
  at(count) = 0;  // Many programs look at this alone.
  start(needs::driver);
  *count = device_count();
  return cudaSuccess;
}

// Libraries ask this before every call, so a thread that has a context goes straight to the driver.
CUDACOMPAT_API cudaError_t cudaGetDevice(int* device) {
  if (this_thread().started == needs::context && device != nullptr &&
      CU(cuCtxGetDevice)(device) == cudaSuccess)
    return cudaSuccess;
  static constexpr char mark[] = CUDACOMPAT_CALL_MARK("cudaGetDevice", "");
  return run_call(mark, needs::driver, [&] {
    at(device) = current_device();
    return cudaSuccess;
  });
}

CALL(cudaSetDevice, driver, , (int device)) {
  make_primary_current(device);
  return cudaSuccess;
}

CALL(cudaInitDevice, driver, , (int device, unsigned device_flags, unsigned flags)) {
  require_device(device);
  require((flags & ~unsigned{cudaInitDeviceFlagsAreValid}) == 0);
  if (flags != 0) check(set_flags(device, device_flags));
  primary_context(device);
  return cudaSuccess;
}

CALL(cudaSetValidDevices, driver, , (int* devices, int count)) {
  require(count >= 0 && count <= device_count() && (count == 0 || devices != nullptr));
  std::for_each(devices, devices + count, require_device);
  thread_state& thread = this_thread();
  thread.valid_device_count =
      static_cast<unsigned char>(std::min(count, thread.most_valid_devices));
  for (int i = 0; i < thread.valid_device_count; ++i)
    thread.valid_devices[i] = static_cast<unsigned char>(devices[i]);
  return cudaSuccess;
}

CALL(cudaSetDeviceFlags, driver, , (unsigned flags)) { return set_flags(current_device(), flags); }

CALL(cudaGetDeviceFlags, driver, , (unsigned* flags)) {
  if (current_context() != nullptr) return CU(cuCtxGetFlags)(&at(flags));
  int is_active = 0;
  check(CU(cuDevicePrimaryCtxGetState)(current_device(), &at(flags), &is_active));
  *flags |= cudaDeviceMapHost;
  return cudaSuccess;
}

CALL(cudaDeviceGetTexture1DLinearMaxWidth, driver, cuDeviceGetTexture1DLinearMaxWidth,
     (size_t* width, const cudaChannelFormatDesc* channels, int device)) {
  const array_format format = format_of(at(channels));
  return CU(cuDeviceGetTexture1DLinearMaxWidth)(width, format.type, format.channels, device);
}

CALL(cudaDeviceEnablePeerAccess, context, cuCtxEnablePeerAccess, (int peer, unsigned flags)) {
  return CU(cuCtxEnablePeerAccess)(primary_context(peer), flags);
}

CALL(cudaDeviceDisablePeerAccess, context, cuCtxDisablePeerAccess, (int peer)) {
  return CU(cuCtxDisablePeerAccess)(primary_context(peer));
}

}  // namespace cudacompat::runtime
