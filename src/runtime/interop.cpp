// Memory and semaphores of other APIs, and graphics resources.
#include "runtime/call.hpp"
#include "runtime/channel_format.hpp"

namespace cudacompat::runtime {
namespace {

/// CUDA 12's descriptions end after their flags, where the driver's have reserved fields.
template <class To, class From>
To extended(const From* description) {
  static_assert(offsetof(To, flags) == offsetof(From, flags));
  To same{};
  std::memcpy(&same, &at(description), offsetof(From, flags) + sizeof description->flags);
  return same;
}

}  // namespace

CALL(cudaImportExternalMemory, context, cuImportExternalMemory,
     (cudaExternalMemory_t * memory, const cudaExternalMemoryHandleDesc* handle)) {
  const auto same = extended<CUDA_EXTERNAL_MEMORY_HANDLE_DESC>(handle);
  return CU(cuImportExternalMemory)(memory, &same);
}

CALL(cudaExternalMemoryGetMappedBuffer, context, cuExternalMemoryGetMappedBuffer,
     (void** pointer, cudaExternalMemory_t memory, const cudaExternalMemoryBufferDesc* buffer)) {
  const auto same = extended<CUDA_EXTERNAL_MEMORY_BUFFER_DESC>(buffer);
  return CU(cuExternalMemoryGetMappedBuffer)(pointer, memory, &same);
}

CALL(cudaExternalMemoryGetMappedMipmappedArray, context, cuExternalMemoryGetMappedMipmappedArray,
     (cudaMipmappedArray_t * array, cudaExternalMemory_t memory,
      const cudaExternalMemoryMipmappedArrayDesc* layout)) {
  const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC same{
      at(layout).offset,
      array_descriptor(layout->formatDesc, layout->extent, layout->flags),
      layout->numLevels,
      {}};
  return CU(cuExternalMemoryGetMappedMipmappedArray)(array, memory, &same);
}

CALL(cudaImportExternalSemaphore, context, cuImportExternalSemaphore,
     (cudaExternalSemaphore_t * semaphore, const cudaExternalSemaphoreHandleDesc* handle)) {
  const auto same = extended<CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC>(handle);
  return CU(cuImportExternalSemaphore)(semaphore, &same);
}

FORWARD(cudaDestroyExternalMemory, 1, context, cuDestroyExternalMemory)
FORWARD(cudaDestroyExternalSemaphore, 1, context, cuDestroyExternalSemaphore)
STREAM_FORWARD(cudaSignalExternalSemaphoresAsync, 4, cuSignalExternalSemaphoresAsync)
STREAM_FORWARD(cudaWaitExternalSemaphoresAsync, 4, cuWaitExternalSemaphoresAsync)

FORWARD(cudaGraphicsUnregisterResource, 1, context, cuGraphicsUnregisterResource)
FORWARD(cudaGraphicsResourceSetMapFlags, 2, context, cuGraphicsResourceSetMapFlags_v2)
FORWARD(cudaGraphicsMapResources, 3, context, cuGraphicsMapResources)
FORWARD(cudaGraphicsUnmapResources, 3, context, cuGraphicsUnmapResources)
FORWARD(cudaGraphicsResourceGetMappedPointer, 3, context, cuGraphicsResourceGetMappedPointer_v2)
FORWARD(cudaGraphicsSubResourceGetMappedArray, 4, context, cuGraphicsSubResourceGetMappedArray)
FORWARD(cudaGraphicsResourceGetMappedMipmappedArray, 2, context,
        cuGraphicsResourceGetMappedMipmappedArray)

}  // namespace cudacompat::runtime
