// Arrays and mipmapped arrays.
#include "runtime/call.hpp"
#include "runtime/channel_format.hpp"

namespace cudacompat::runtime {

CALL(cudaMalloc3DArray, context, ,
     (cudaArray_t * array, const cudaChannelFormatDesc* channels, cudaExtent extent,
      unsigned flags)) {
  at(array) = nullptr;
  const CUDA_ARRAY3D_DESCRIPTOR wanted = array_descriptor(at(channels), extent, flags);
  return CU(cuArray3DCreate_v2)(array, &wanted);
}

CALL(cudaMallocArray, context, ,
     (cudaArray_t * array, const cudaChannelFormatDesc* channels, size_t width, size_t height,
      unsigned flags)) {
  require((flags & (cudaArrayLayered | cudaArrayCubemap)) == 0);
  return cudaMalloc3DArray_body(array, channels, {width, height, 0}, flags);
}

CALL(cudaMallocMipmappedArray, context, ,
     (cudaMipmappedArray_t * array, const cudaChannelFormatDesc* channels, cudaExtent extent,
      unsigned levels, unsigned flags)) {
  at(array) = nullptr;
  const CUDA_ARRAY3D_DESCRIPTOR wanted = array_descriptor(at(channels), extent, flags);
  return CU(cuMipmappedArrayCreate)(array, &wanted, levels);
}

CALL(cudaFreeArray, context, , (cudaArray_t array)) {
  return array != nullptr ? CU(cuArrayDestroy)(array) : cudaSuccess;
}

CALL(cudaFreeMipmappedArray, context, , (cudaMipmappedArray_t array)) {
  return array != nullptr ? CU(cuMipmappedArrayDestroy)(array) : cudaSuccess;
}

CALL(cudaArrayGetInfo, context, ,
     (cudaChannelFormatDesc * channels, cudaExtent* extent, unsigned* flags, cudaArray_t array)) {
  const CUDA_ARRAY3D_DESCRIPTOR found = describe_array(array);
  if (channels != nullptr) *channels = channels_of({found.Format, found.NumChannels});
  if (extent != nullptr) *extent = {found.Width, found.Height, found.Depth};
  if (flags != nullptr) *flags = found.Flags;
  return cudaSuccess;
}

CALL(cudaGetChannelDesc, context, , (cudaChannelFormatDesc * channels, cudaArray_const_t array)) {
  return cudaArrayGetInfo_body(&at(channels), nullptr, nullptr, const_cast<cudaArray_t>(array));
}

FORWARD(cudaGetMipmappedArrayLevel, 3, context, cuMipmappedArrayGetLevel)
FORWARD(cudaArrayGetPlane, 3, context, cuArrayGetPlane)
FORWARD(cudaArrayGetMemoryRequirements, 3, context, cuArrayGetMemoryRequirements)
FORWARD(cudaMipmappedArrayGetMemoryRequirements, 3, context, cuMipmappedArrayGetMemoryRequirements)
FORWARD(cudaArrayGetSparseProperties, 2, context, cuArrayGetSparseProperties)
FORWARD(cudaMipmappedArrayGetSparseProperties, 2, context, cuMipmappedArrayGetSparseProperties)

}  // namespace cudacompat::runtime
