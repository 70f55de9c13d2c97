// With no other API at hand, these can only fail. They must fail alike.
#include "say.cuh"

extern "C" {
cudaError_t cudaGLGetDevices(unsigned*, int*, unsigned, int);
cudaError_t cudaGLSetGLDevice(int);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource**, unsigned, unsigned, unsigned);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource**, unsigned, unsigned);
cudaError_t cudaGLRegisterBufferObject(unsigned);
cudaError_t cudaGLUnregisterBufferObject(unsigned);
cudaError_t cudaGLSetBufferObjectMapFlags(unsigned, unsigned);
cudaError_t cudaGLMapBufferObject(void**, unsigned);
cudaError_t cudaGLMapBufferObjectAsync(void**, unsigned, cudaStream_t);
cudaError_t cudaGLUnmapBufferObject(unsigned);
cudaError_t cudaGLUnmapBufferObjectAsync(unsigned, cudaStream_t);
}

CHAPTER(graphics) {
  constexpr unsigned texture_2d = 0x0DE1;
  cudaGraphicsResource_t resource = nullptr;
  cudaArray_t array = nullptr;
  cudaMipmappedArray_t levels = nullptr;
  void* memory = nullptr;
  size_t size = 0;
  unsigned count = 0;
  int device = 0;
  SAY(cudaGLSetGLDevice(no_such_device));
  SAY(cudaGLGetDevices(&count, &device, 1, 1));
  SAY(cudaGraphicsGLRegisterImage(&resource, 1, texture_2d, 0));
  SAY(cudaGraphicsGLRegisterBuffer(&resource, 1, 0));
  SAY(cudaGLRegisterBufferObject(1));
  SAY(cudaGLSetBufferObjectMapFlags(1, 0));
  SAY(cudaGLMapBufferObject(&memory, 1));
  SAY(cudaGLMapBufferObjectAsync(&memory, 1, nullptr));
  SAY(cudaGLUnmapBufferObject(1));
  SAY(cudaGLUnmapBufferObjectAsync(1, nullptr));
  SHOW(cudaGLUnregisterBufferObject(1) != cudaSuccess);
  cudaGetLastError();
  SAY(cudaGraphicsResourceSetMapFlags(nullptr, 0));
  SAY(cudaGraphicsMapResources(0, nullptr));
  SAY(cudaGraphicsResourceGetMappedPointer(&memory, &size, nullptr));
  SAY(cudaGraphicsSubResourceGetMappedArray(&array, nullptr, 0, 0));
  SAY(cudaGraphicsResourceGetMappedMipmappedArray(&levels, nullptr));
  SAY(cudaGraphicsUnmapResources(0, nullptr));
  SAY(cudaGraphicsUnregisterResource(nullptr));
}

CHAPTER(external_resources) {
  cudaExternalMemory_t memory = nullptr;
  cudaExternalSemaphore_t semaphore = nullptr;
  cudaMipmappedArray_t levels = nullptr;
  void* buffer = nullptr;
  const cudaExternalMemoryHandleDesc memory_handle{
      cudaExternalMemoryHandleTypeOpaqueFd, {-1}, 4096};
  const cudaExternalSemaphoreHandleDesc semaphore_handle{cudaExternalSemaphoreHandleTypeOpaqueFd,
                                                         {-1}};
  const cudaExternalMemoryBufferDesc range{0, 4096};
  const cudaExternalMemoryMipmappedArrayDesc layout{
      0, cudaCreateChannelDesc<int>(), {4, 4, 0}, 0, 1};
  SAY(cudaImportExternalMemory(&memory, nullptr));
  SAY(cudaImportExternalMemory(&memory, &memory_handle));
  SAY(cudaExternalMemoryGetMappedBuffer(&buffer, nullptr, &range));
  SAY(cudaExternalMemoryGetMappedMipmappedArray(&levels, nullptr, &layout));
  SAY(cudaDestroyExternalMemory(nullptr));
  SAY(cudaImportExternalSemaphore(&semaphore, &semaphore_handle));
  SAY(cudaSignalExternalSemaphoresAsync(nullptr, nullptr, 0));
  SAY(cudaWaitExternalSemaphoresAsync(nullptr, nullptr, 0));
  SAY(cudaDestroyExternalSemaphore(nullptr));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t running = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaExternalSemaphoreSignalNodeParams signal{};
  cudaExternalSemaphoreWaitNodeParams wait{};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
  cudaGraphInstantiate(&running, graph, 0);
  SAY(cudaGraphExternalSemaphoresSignalNodeGetParams(node, &signal));
  SAY(cudaGraphExternalSemaphoresSignalNodeSetParams(node, &signal));
  SAY(cudaGraphExecExternalSemaphoresSignalNodeSetParams(running, node, &signal));
  SAY(cudaGraphExternalSemaphoresWaitNodeGetParams(node, &wait));
  SAY(cudaGraphExternalSemaphoresWaitNodeSetParams(node, &wait));
  SAY(cudaGraphExecExternalSemaphoresWaitNodeSetParams(running, node, &wait));
  SAY(cudaGraphAddExternalSemaphoresSignalNode(&node, graph, nullptr, 0, &signal));
  SAY(cudaGraphAddExternalSemaphoresWaitNode(&node, graph, nullptr, 0, &wait));
}
