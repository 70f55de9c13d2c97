// What a device says of itself.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/call.hpp"
#include "runtime/contexts.hpp"

namespace cudacompat::runtime {
namespace {

struct property_field {
  unsigned short offset;
  unsigned char size;
  unsigned char attributes[3];  ///< One for a number, or one for each element of an array.
};

#define FIELD(name, ...)                                                          \
  {                                                                               \
    offsetof(cudaDeviceProp, name), sizeof(cudaDeviceProp::name), { __VA_ARGS__ } \
  }
constexpr property_field property_fields[] = {
    FIELD(sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock),
    FIELD(regsPerBlock, cudaDevAttrMaxRegistersPerBlock),
    FIELD(warpSize, cudaDevAttrWarpSize),
    FIELD(memPitch, cudaDevAttrMaxPitch),
    FIELD(maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock),
    FIELD(maxThreadsDim, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ),
    FIELD(maxGridSize, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ),
    FIELD(totalConstMem, cudaDevAttrTotalConstantMemory),
    FIELD(major, cudaDevAttrComputeCapabilityMajor),
    FIELD(minor, cudaDevAttrComputeCapabilityMinor),
    FIELD(textureAlignment, cudaDevAttrTextureAlignment),
    FIELD(texturePitchAlignment, cudaDevAttrTexturePitchAlignment),
    FIELD(multiProcessorCount, cudaDevAttrMultiProcessorCount),
    FIELD(integrated, cudaDevAttrIntegrated),
    FIELD(canMapHostMemory, cudaDevAttrCanMapHostMemory),
    FIELD(maxTexture1D, cudaDevAttrMaxTexture1DWidth),
    FIELD(maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth),
    FIELD(maxTexture2D, cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight),
    FIELD(maxTexture2DMipmap, cudaDevAttrMaxTexture2DMipmappedWidth,
          cudaDevAttrMaxTexture2DMipmappedHeight),
    FIELD(maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth,
          cudaDevAttrMaxTexture2DLinearHeight, cudaDevAttrMaxTexture2DLinearPitch),
    FIELD(maxTexture2DGather, cudaDevAttrMaxTexture2DGatherWidth,
          cudaDevAttrMaxTexture2DGatherHeight),
    FIELD(maxTexture3D, cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight,
          cudaDevAttrMaxTexture3DDepth),
    FIELD(maxTexture3DAlt, cudaDevAttrMaxTexture3DWidthAlt, cudaDevAttrMaxTexture3DHeightAlt,
          cudaDevAttrMaxTexture3DDepthAlt),
    FIELD(maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth),
    FIELD(maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth,
          cudaDevAttrMaxTexture1DLayeredLayers),
    FIELD(maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth,
          cudaDevAttrMaxTexture2DLayeredHeight, cudaDevAttrMaxTexture2DLayeredLayers),
    FIELD(maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth,
          cudaDevAttrMaxTextureCubemapLayeredLayers),
    FIELD(maxSurface1D, cudaDevAttrMaxSurface1DWidth),
    FIELD(maxSurface2D, cudaDevAttrMaxSurface2DWidth, cudaDevAttrMaxSurface2DHeight),
    FIELD(maxSurface3D, cudaDevAttrMaxSurface3DWidth, cudaDevAttrMaxSurface3DHeight,
          cudaDevAttrMaxSurface3DDepth),
    FIELD(maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth,
          cudaDevAttrMaxSurface1DLayeredLayers),
    FIELD(maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth,
          cudaDevAttrMaxSurface2DLayeredHeight, cudaDevAttrMaxSurface2DLayeredLayers),
    FIELD(maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth),
    FIELD(maxSurfaceCubemapLayered, cudaDevAttrMaxSurfaceCubemapLayeredWidth,
          cudaDevAttrMaxSurfaceCubemapLayeredLayers),
    FIELD(surfaceAlignment, cudaDevAttrSurfaceAlignment),
    FIELD(concurrentKernels, cudaDevAttrConcurrentKernels),
    FIELD(ECCEnabled, cudaDevAttrEccEnabled),
    FIELD(pciBusID, cudaDevAttrPciBusId),
    FIELD(pciDeviceID, cudaDevAttrPciDeviceId),
    FIELD(pciDomainID, cudaDevAttrPciDomainId),
    FIELD(tccDriver, cudaDevAttrTccDriver),
    FIELD(asyncEngineCount, cudaDevAttrAsyncEngineCount),
    FIELD(unifiedAddressing, cudaDevAttrUnifiedAddressing),
    FIELD(memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth),
    FIELD(l2CacheSize, cudaDevAttrL2CacheSize),
    FIELD(persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize),
    FIELD(maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor),
    FIELD(streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported),
    FIELD(globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported),
    FIELD(localL1CacheSupported, cudaDevAttrLocalL1CacheSupported),
    FIELD(sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor),
    FIELD(regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor),
    FIELD(managedMemory, cudaDevAttrManagedMemory),
    FIELD(isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard),
    FIELD(multiGpuBoardGroupID, cudaDevAttrMultiGpuBoardGroupID),
    FIELD(hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported),
    FIELD(pageableMemoryAccess, cudaDevAttrPageableMemoryAccess),
    FIELD(concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess),
    FIELD(computePreemptionSupported, cudaDevAttrComputePreemptionSupported),
    FIELD(canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem),
    FIELD(cooperativeLaunch, cudaDevAttrCooperativeLaunch),
    FIELD(sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin),
    FIELD(pageableMemoryAccessUsesHostPageTables,
          cudaDevAttrPageableMemoryAccessUsesHostPageTables),
    FIELD(directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost),
    FIELD(maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor),
    FIELD(accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize),
    FIELD(reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock),
    FIELD(hostRegisterSupported, cudaDevAttrHostRegisterSupported),
    FIELD(sparseCudaArraySupported, cudaDevAttrSparseCudaArraySupported),
    FIELD(hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported),
    FIELD(timelineSemaphoreInteropSupported, cudaDevAttrTimelineSemaphoreInteropSupported),
    FIELD(memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported),
    FIELD(gpuDirectRDMASupported, cudaDevAttrGPUDirectRDMASupported),
    FIELD(gpuDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAFlushWritesOptions),
    FIELD(gpuDirectRDMAWritesOrdering, cudaDevAttrGPUDirectRDMAWritesOrdering),
    FIELD(memoryPoolSupportedHandleTypes, cudaDevAttrMemoryPoolSupportedHandleTypes),
    FIELD(deferredMappingCudaArraySupported, cudaDevAttrDeferredMappingCudaArraySupported),
    FIELD(ipcEventSupported, cudaDevAttrIpcEventSupport),
    FIELD(clusterLaunch, cudaDevAttrClusterLaunch),
    FIELD(unifiedFunctionPointers, CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS),
#if CUDART_VERSION >= 13000
    FIELD(deviceNumaConfig, cudaDevAttrNumaConfig),
    FIELD(deviceNumaId, cudaDevAttrNumaId),
    FIELD(mpsEnabled, cudaDevAttrMpsEnabled),
    FIELD(hostNumaId, cudaDevAttrHostNumaId),
    FIELD(gpuPciDeviceID, cudaDevAttrGpuPciDeviceId),
    FIELD(gpuPciSubsystemID, cudaDevAttrGpuPciSubsystemId),
    FIELD(hostNumaMultinodeIpcSupported, cudaDevAttrHostNumaMultinodeIpcSupported),
#else
    FIELD(clockRate, cudaDevAttrClockRate),
    FIELD(deviceOverlap, cudaDevAttrGpuOverlap),
    FIELD(kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout),
    FIELD(computeMode, cudaDevAttrComputeMode),
    FIELD(maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth),
    FIELD(memoryClockRate, cudaDevAttrMemoryClockRate),
    FIELD(singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio),
    FIELD(cooperativeMultiDeviceLaunch, cudaDevAttrCooperativeMultiDeviceLaunch),
#endif
};
#undef FIELD

/// A feature that an old driver has not heard of is one that it lacks.
cudaError_t device_attribute(int* value, cudaDeviceAttr name, int device) {
  const cudaError_t status = CU(cuDeviceGetAttribute)(value, name, device);
  const bool may_be_unknown = value != nullptr && name > 0 && name < cudaDevAttrMax;
  if (status != cudaErrorInvalidValue || !may_be_unknown || !driver_is_older()) return status;
  require_device(device);
  *value = name == cudaDevAttrNumaId || name == cudaDevAttrHostNumaId ? -1 : 0;
  return cudaSuccess;
}

void fill_field(cudaDeviceProp& properties, const property_field& field, int device) {
  auto* place = reinterpret_cast<unsigned char*>(&properties) + field.offset;
  int values[3] = {};
  for (int i = 0; i < 3 && field.attributes[i] != 0; ++i)
    check(device_attribute(&values[i], static_cast<cudaDeviceAttr>(field.attributes[i]), device));
  const size_t wide = static_cast<unsigned>(values[0]);
  const bool is_wide = field.size == sizeof wide && field.attributes[1] == 0;
  std::memcpy(place, is_wide ? static_cast<const void*>(&wide) : values, field.size);
}

cudaDeviceProp properties_of(int device) {
  require_device(device);
  cudaDeviceProp properties{};
  check(CU(cuDeviceGetName)(+properties.name, sizeof properties.name - 1, device));
  check(CU(cuDeviceTotalMem_v2)(&properties.totalGlobalMem, device));
  const auto& uuid_of_instance = CU(cuDeviceGetUuid_v2);
  const auto& uuid_of_board = CU_FIRST(cuDeviceGetUuid);
  if (uuid_of_board)
    check((uuid_of_instance ? uuid_of_instance : uuid_of_board)(&properties.uuid, device));
  // Only Windows has one.
  if (const auto& luid_of = CU(cuDeviceGetLuid))
    luid_of(+properties.luid, &properties.luidDeviceNodeMask, device);
  for (const property_field& field : property_fields) fill_field(properties, field, device);
  return properties;
}

}  // namespace

DELEGATE(cudaDeviceGetAttribute, 3, driver, , device_attribute)

CALL(cudaGetDeviceProperties, driver, , (cudaDeviceProp * properties, int device)) {
  at(properties) = properties_of(device);
  return cudaSuccess;
}

CALL(cudaChooseDevice, driver, , (int* best, const cudaDeviceProp* properties)) {
  const cudaDeviceProp& wanted = at(properties);
  at(best) = 0;
  int best_score = -1;
  for (int device = 0; device < device_count(); ++device) {
    const cudaDeviceProp has = properties_of(device);
    const int score = int{std::strncmp(has.name, wanted.name, sizeof has.name) == 0} +
                      int{has.major >= wanted.major} +
                      int{has.major == wanted.major && has.minor >= wanted.minor} +
                      int{has.totalGlobalMem >= wanted.totalGlobalMem};
    if (score > best_score) *best = device;
    best_score = std::max(best_score, score);
  }
  return cudaSuccess;
}

}  // namespace cudacompat::runtime
