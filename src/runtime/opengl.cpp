// OpenGL. The toolkit's declarations need OpenGL's headers, though every type is a plain integer.
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): a macro defines them.
CUDACOMPAT_API cudaError_t cudaGLGetDevices(unsigned* count, int* devices, unsigned room,
                                            int which);
CUDACOMPAT_API cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource** resource,
                                                       unsigned image, unsigned target,
                                                       unsigned flags);
CUDACOMPAT_API cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource** resource,
                                                        unsigned buffer, unsigned flags);
CUDACOMPAT_API cudaError_t cudaGLSetGLDevice(int device);
CUDACOMPAT_API cudaError_t cudaGLRegisterBufferObject(unsigned buffer);
CUDACOMPAT_API cudaError_t cudaGLUnregisterBufferObject(unsigned buffer);
CUDACOMPAT_API cudaError_t cudaGLSetBufferObjectMapFlags(unsigned buffer, unsigned flags);
CUDACOMPAT_API cudaError_t cudaGLMapBufferObject(void** pointer, unsigned buffer);
CUDACOMPAT_API cudaError_t cudaGLMapBufferObjectAsync(void** pointer, unsigned buffer,
                                                      cudaStream_t stream);
CUDACOMPAT_API cudaError_t cudaGLUnmapBufferObject(unsigned buffer);
CUDACOMPAT_API cudaError_t cudaGLUnmapBufferObjectAsync(unsigned buffer, cudaStream_t stream);
#ifdef _WIN32
CUDACOMPAT_API cudaError_t cudaWGLGetDevice(int* device, void* gpu);
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace cudacompat::runtime {

template <class... Parameters>
CUresult (*in_driver(cudaError_t (*)(Parameters...)))(Parameters...);

#define GL_FORWARD(name, count, needed, entry_point) \
  DELEGATE(name, count, needed, entry_point, CU_AS(entry_point, decltype(in_driver(::name))))

GL_FORWARD(cudaGLGetDevices, 4, driver, cuGLGetDevices_v2)
GL_FORWARD(cudaGraphicsGLRegisterImage, 4, context, cuGraphicsGLRegisterImage)
GL_FORWARD(cudaGraphicsGLRegisterBuffer, 3, context, cuGraphicsGLRegisterBuffer)
GL_FORWARD(cudaGLRegisterBufferObject, 1, context, cuGLRegisterBufferObject)
GL_FORWARD(cudaGLUnregisterBufferObject, 1, context, cuGLUnregisterBufferObject)
GL_FORWARD(cudaGLSetBufferObjectMapFlags, 2, context, cuGLSetBufferObjectMapFlags)
GL_FORWARD(cudaGLUnmapBufferObject, 1, context, cuGLUnmapBufferObject)
GL_FORWARD(cudaGLUnmapBufferObjectAsync, 2, context, cuGLUnmapBufferObjectAsync)
#ifdef _WIN32
GL_FORWARD(cudaWGLGetDevice, 2, driver, cuWGLGetDevice)
#endif

CALL(cudaGLSetGLDevice, driver, , (int device)) {
  make_primary_current(device);
  return cudaSuccess;
}

CALL(cudaGLMapBufferObject, context, cuGLMapBufferObject_v2, (void** pointer, unsigned buffer)) {
  size_t size = 0;
  return CU_AS(cuGLMapBufferObject_v2, CUresult (*)(void**, size_t*, unsigned))(pointer, &size,
                                                                                buffer);
}

CALL(cudaGLMapBufferObjectAsync, context, cuGLMapBufferObjectAsync_v2,
     (void** pointer, unsigned buffer, cudaStream_t stream)) {
  size_t size = 0;
  return CU_AS(cuGLMapBufferObjectAsync_v2, CUresult (*)(void**, size_t*, unsigned, CUstream))(
      pointer, &size, buffer, stream);
}

}  // namespace cudacompat::runtime
