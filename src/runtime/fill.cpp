// Setting memory.
#include "runtime/ordering.hpp"

namespace cudacompat::runtime {
namespace {

cudaError_t fill_bytes(ordering when, void* memory, int value, size_t size) {
  return size == 0 ? cudaSuccess
                   : SUBMIT(when, cuMemsetD8_v2, cuMemsetD8Async, memory, value, size);
}

cudaError_t fill_2d(ordering when, void* memory, size_t pitch, int value, size_t width,
                    size_t height) {
  if (width == 0 || height == 0) return cudaSuccess;
  return SUBMIT(when, cuMemsetD2D8_v2, cuMemsetD2D8Async, memory, pitch, value, width, height);
}

cudaError_t fill_3d(ordering when, cudaPitchedPtr memory, int value, cudaExtent extent) {
  if (is_empty(extent)) return cudaSuccess;
  require(extent.depth == 1 || extent.height <= memory.ysize);
  if (extent.height == memory.ysize)
    return fill_2d(when, memory.ptr, memory.pitch, value, extent.width,
                   extent.height * extent.depth);
  for (size_t z = 0; z < extent.depth; ++z) {
    check(fill_2d(when, static_cast<char*>(memory.ptr) + z * memory.ysize * memory.pitch,
                  memory.pitch, value, extent.width, extent.height));
  }
  return cudaSuccess;
}

}  // namespace

TRANSFER(cudaMemset, 3, fill_bytes)
TRANSFER(cudaMemset2D, 5, fill_2d)
TRANSFER(cudaMemset3D, 3, fill_3d)

}  // namespace cudacompat::runtime
