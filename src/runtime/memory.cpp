// Allocation, managed memory, symbols and pools.
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "runtime/variables.hpp"

namespace cudacompat::runtime {
namespace {

/// The driver refuses to allocate nothing; the runtime gives null.
template <class Allocate, class... More>
cudaError_t allocate(const Allocate& in_driver, void** pointer, size_t size, More... more) {
  at(pointer) = nullptr;
  return size == 0 ? cudaSuccess : in_driver(pointer, size, more...);
}

cudaError_t prefetch_to_device(const void* pointer, size_t size, int device, cudaStream_t stream) {
  return CU_AS(cuMemPrefetchAsync, PFN_cuMemPrefetchAsync_v8000)(pointer, size, device, stream);
}

cudaError_t advise_for_device(const void* pointer, size_t size, cudaMemoryAdvise advice,
                              int device) {
  return CU_AS(cuMemAdvise, PFN_cuMemAdvise_v8000)(pointer, size, advice, device);
}

/// To a driver before 12.2, which knows no NUMA nodes, each is the host.
int device_at(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

cudaError_t prefetch(const void* pointer, size_t size, cudaMemLocation location, unsigned flags,
                     cudaStream_t stream) {
  if (const auto& current = CU(cuMemPrefetchAsync_v2))
    return current(pointer, size, location, flags, stream);
  require(flags == 0 && location.type != cudaMemLocationTypeInvalid);
  return prefetch_to_device(pointer, size, device_at(location), stream);
}

cudaError_t advise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                   cudaMemLocation location) {
  if (const auto& current = CU(cuMemAdvise_v2)) return current(pointer, size, advice, location);
  return advise_for_device(pointer, size, advice, device_at(location));
}

}  // namespace

CALL(cudaMalloc, context, , (void** pointer, size_t size)) {
  return allocate(CU(cuMemAlloc_v2), pointer, size);
}

CALL(cudaMallocManaged, context, , (void** pointer, size_t size, unsigned flags)) {
  return allocate(CU(cuMemAllocManaged), pointer, size, flags);
}

CALL(cudaHostAlloc, context, , (void** pointer, size_t size, unsigned flags)) {
  return allocate(CU(cuMemHostAlloc), pointer, size, flags);
}

CALL(cudaMallocHost, context, , (void** pointer, size_t size)) {
  return cudaHostAlloc_body(pointer, size, cudaHostAllocDefault);
}

CALL(cudaMallocPitch, context, , (void** pointer, size_t* pitch, size_t width, size_t height)) {
  constexpr unsigned element_bytes = 4;
  at(pointer) = nullptr;
  at(pitch) = 0;
  return width == 0 || height == 0
             ? cudaSuccess
             : CU(cuMemAllocPitch_v2)(pointer, pitch, width, height, element_bytes);
}

CALL(cudaMalloc3D, context, , (cudaPitchedPtr * made, cudaExtent extent)) {
  at(made) = {nullptr, 0, extent.width, extent.height};
  require(extent.depth == 0 || extent.height <= ~size_t{0} / extent.depth,
          cudaErrorMemoryAllocation);
  return cudaMallocPitch_body(&made->ptr, &made->pitch, extent.width, extent.height * extent.depth);
}

CALL(cudaFree, context, , (void* pointer)) {
  if (pointer == nullptr) start(needs::context);  // That is what programs call it for.
  return CU(cuMemFree_v2)(pointer);
}

CALL(cudaFreeHost, context, , (void* pointer)) {
  return pointer != nullptr ? CU(cuMemFreeHost)(pointer) : cudaSuccess;
}

FORWARD(cudaHostRegister, 3, context, cuMemHostRegister_v2)
FORWARD(cudaHostUnregister, 1, context, cuMemHostUnregister)
FORWARD(cudaHostGetDevicePointer, 3, context, cuMemHostGetDevicePointer_v2)
FORWARD(cudaHostGetFlags, 2, context, cuMemHostGetFlags)
FORWARD(cudaMemGetInfo, 2, context, cuMemGetInfo_v2)
FORWARD(cudaIpcGetMemHandle, 2, context, cuIpcGetMemHandle)
FORWARD(cudaIpcCloseMemHandle, 1, context, cuIpcCloseMemHandle)

CALL(cudaIpcOpenMemHandle, context, , (void** pointer, cudaIpcMemHandle_t handle, unsigned flags)) {
  const auto& current = CU(cuIpcOpenMemHandle_v2);
  return (current ? current : CU_FIRST(cuIpcOpenMemHandle))(pointer, handle, flags);
}

CALL(cudaPointerGetAttributes, context, ,
     (cudaPointerAttributes * attributes, const void* pointer)) {
  at(attributes) = {};
  attributes->device = cudaInvalidDeviceId;
  CUcontext owner = nullptr;
  unsigned is_managed = 0;
  CUpointer_attribute names[] = {
      CU_POINTER_ATTRIBUTE_CONTEXT,        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
      CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
      CU_POINTER_ATTRIBUTE_IS_MANAGED,     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* values[] = {
      &owner,      &attributes->type,  &attributes->devicePointer, &attributes->hostPointer,
      &is_managed, &attributes->device};
  check(CU(cuPointerGetAttributes)(std::size(names), +names, +values, pointer));
  if (is_managed != 0) attributes->type = cudaMemoryTypeManaged;
  return cudaSuccess;
}

CALL(cudaGetSymbolAddress, context, , (void** address, const void* symbol)) {
  at(address) = find_variable(symbol).address;
  return cudaSuccess;
}

CALL(cudaGetSymbolSize, context, , (size_t* size, const void* symbol)) {
  at(size) = find_variable(symbol).size;
  return cudaSuccess;
}

FORWARD(cudaMemRangeGetAttribute, 5, context, cuMemRangeGetAttribute)
FORWARD(cudaMemRangeGetAttributes, 6, context, cuMemRangeGetAttributes)
#if CUDART_VERSION >= 13000
STREAM_DELEGATE(cudaMemPrefetchAsync, 5, cuMemPrefetchAsync, prefetch)
DELEGATE(cudaMemAdvise, 4, context, cuMemAdvise, advise)
STREAM_FORWARD(cudaMemPrefetchBatchAsync, 8, cuMemPrefetchBatchAsync)
STREAM_FORWARD(cudaMemDiscardBatchAsync, 5, cuMemDiscardBatchAsync)
STREAM_FORWARD(cudaMemDiscardAndPrefetchBatchAsync, 8, cuMemDiscardAndPrefetchBatchAsync)
FORWARD(cudaMemGetDefaultMemPool, 3, context, cuMemGetDefaultMemPool)
FORWARD(cudaMemGetMemPool, 3, context, cuMemGetMemPool)
FORWARD(cudaMemSetMemPool, 3, context, cuMemSetMemPool)
#else
STREAM_DELEGATE(cudaMemPrefetchAsync, 4, cuMemPrefetchAsync, prefetch_to_device)
STREAM_DELEGATE(cudaMemPrefetchAsync_v2, 5, cuMemPrefetchAsync, prefetch)
DELEGATE(cudaMemAdvise, 4, context, cuMemAdvise, advise_for_device)
DELEGATE(cudaMemAdvise_v2, 4, context, cuMemAdvise, advise)
#endif

STREAM_FORWARD(cudaMallocAsync, 3, cuMemAllocAsync)
STREAM_FORWARD(cudaMallocFromPoolAsync, 4, cuMemAllocFromPoolAsync)
STREAM_FORWARD(cudaFreeAsync, 2, cuMemFreeAsync)
FORWARD(cudaDeviceGetDefaultMemPool, 2, context, cuDeviceGetDefaultMemPool)
FORWARD(cudaDeviceGetMemPool, 2, context, cuDeviceGetMemPool)
FORWARD(cudaDeviceSetMemPool, 2, context, cuDeviceSetMemPool)
FORWARD(cudaMemPoolCreate, 2, context, cuMemPoolCreate)
FORWARD(cudaMemPoolDestroy, 1, context, cuMemPoolDestroy)
FORWARD(cudaMemPoolTrimTo, 2, context, cuMemPoolTrimTo)
FORWARD(cudaMemPoolSetAttribute, 3, context, cuMemPoolSetAttribute)
FORWARD(cudaMemPoolGetAttribute, 3, context, cuMemPoolGetAttribute)
FORWARD(cudaMemPoolSetAccess, 3, context, cuMemPoolSetAccess)
FORWARD(cudaMemPoolGetAccess, 3, context, cuMemPoolGetAccess)
FORWARD(cudaMemPoolExportToShareableHandle, 4, context, cuMemPoolExportToShareableHandle)
FORWARD(cudaMemPoolImportFromShareableHandle, 4, context, cuMemPoolImportFromShareableHandle)
FORWARD(cudaMemPoolExportPointer, 2, context, cuMemPoolExportPointer)
FORWARD(cudaMemPoolImportPointer, 3, context, cuMemPoolImportPointer)

}  // namespace cudacompat::runtime
