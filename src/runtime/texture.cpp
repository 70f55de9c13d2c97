// Texture and surface objects.
#include <algorithm>

#include "runtime/call.hpp"
#include "runtime/channel_format.hpp"

namespace cudacompat::runtime {
namespace {

CUDA_RESOURCE_DESC for_driver(const cudaResourceDesc& resource) {
  CUDA_RESOURCE_DESC same{as<CUresourcetype>(resource.resType), {}, 0};
  std::memset(&same.res, 0, sizeof same.res);
  const auto& from = resource.res;
  switch (resource.resType) {
    case cudaResourceTypeArray: same.res.array.hArray = as<CUarray>(from.array.array); break;
    case cudaResourceTypeMipmappedArray:
      same.res.mipmap.hMipmappedArray = as<CUmipmappedArray>(from.mipmap.mipmap);
      break;
    case cudaResourceTypeLinear: {
      const array_format format = format_of(from.linear.desc);
      same.res.linear = {as<CUdeviceptr>(from.linear.devPtr), format.type, format.channels,
                         from.linear.sizeInBytes};
      break;
    }
    case cudaResourceTypePitch2D: {
      const array_format format = format_of(from.pitch2D.desc);
      same.res.pitch2D = {as<CUdeviceptr>(from.pitch2D.devPtr),
                          format.type,
                          format.channels,
                          from.pitch2D.width,
                          from.pitch2D.height,
                          from.pitch2D.pitchInBytes};
      break;
    }
    default: throw cudaErrorInvalidValue;
  }
  return same;
}

cudaResourceDesc for_runtime(const CUDA_RESOURCE_DESC& resource) {
  cudaResourceDesc same;
  std::memset(&same, 0, sizeof same);
  same.resType = as<cudaResourceType>(resource.resType);
  const auto& from = resource.res;
  switch (same.resType) {
    case cudaResourceTypeArray: same.res.array.array = as<cudaArray_t>(from.array.hArray); break;
    case cudaResourceTypeMipmappedArray:
      same.res.mipmap.mipmap = as<cudaMipmappedArray_t>(from.mipmap.hMipmappedArray);
      break;
    case cudaResourceTypeLinear:
      same.res.linear = {as<void*>(from.linear.devPtr),
                         channels_of({from.linear.format, from.linear.numChannels}),
                         from.linear.sizeInBytes};
      break;
    case cudaResourceTypePitch2D:
      same.res.pitch2D = {as<void*>(from.pitch2D.devPtr),
                          channels_of({from.pitch2D.format, from.pitch2D.numChannels}),
                          from.pitch2D.width, from.pitch2D.height, from.pitch2D.pitchInBytes};
      break;
  }
  return same;
}

CUarray_format element_type(const CUDA_RESOURCE_DESC& resource) {
  cudaArray_t array = nullptr;
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_LINEAR: return resource.res.linear.format;
    case CU_RESOURCE_TYPE_PITCH2D: return resource.res.pitch2D.format;
    case CU_RESOURCE_TYPE_ARRAY: array = as<cudaArray_t>(resource.res.array.hArray); break;
    default: check(CU(cuMipmappedArrayGetLevel)(&array, resource.res.mipmap.hMipmappedArray, 0));
  }
  return describe_array(array).Format;
}

/// Whether a texture of these can be read as integers or as normalized floats.
bool is_small_integer(CUarray_format type) {
  return type == CU_AD_FORMAT_UNSIGNED_INT8 || type == CU_AD_FORMAT_UNSIGNED_INT16 ||
         type == CU_AD_FORMAT_SIGNED_INT8 || type == CU_AD_FORMAT_SIGNED_INT16;
}

bool is_always_normalized(CUarray_format type) {
  return type > CU_AD_FORMAT_UNORM_INT_101010_2 && type != CU_AD_FORMAT_BC6H_UF16 &&
         type != CU_AD_FORMAT_BC6H_SF16;
}

unsigned read_flags(const cudaTextureDesc& texture, CUarray_format type) {
  const bool normalizes = texture.readMode != cudaReadModeElementType;
  const bool gives_integers = type < CU_AD_FORMAT_HALF && !(normalizes && is_small_integer(type));
  require(!gives_integers || texture.filterMode != cudaFilterModeLinear,
          cudaErrorInvalidFilterSetting);
  require(is_small_integer(type) || normalizes == is_always_normalized(type),
          cudaErrorInvalidNormSetting);
  return is_small_integer(type) && !normalizes ? CU_TRSF_READ_AS_INTEGER : 0;
}

constexpr std::pair<int cudaTextureDesc::*, unsigned> texture_switches[] = {
    {&cudaTextureDesc::sRGB, CU_TRSF_SRGB},
    {&cudaTextureDesc::normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES},
    {&cudaTextureDesc::disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION},
    {&cudaTextureDesc::seamlessCubemap, CU_TRSF_SEAMLESS_CUBEMAP}};

/// The fields that both APIs name alike.
template <class To, class From>
To with_sampling_of(const From& from) {
  To to{};
  for (int i = 0; i < 3; ++i)
    to.addressMode[i] = as<std::decay_t<decltype(to.addressMode[0])>>(from.addressMode[i]);
  to.filterMode = as<decltype(to.filterMode)>(from.filterMode);
  to.mipmapFilterMode = as<decltype(to.filterMode)>(from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  std::copy_n(from.borderColor, 4, to.borderColor);
  return to;
}

template <class To, class From>
To same_view(const From& from) {
  To to{};
  std::memcpy(&to, &from, offsetof(cudaResourceViewDesc, lastLayer) + sizeof from.lastLayer);
  return to;
}

CUDA_RESOURCE_DESC resource_of(cudaTextureObject_t texture) {
  CUDA_RESOURCE_DESC resource{};
  check(CU(cuTexObjectGetResourceDesc)(&resource, texture));
  return resource;
}

}  // namespace

CALL(cudaCreateTextureObject, context, ,
     (cudaTextureObject_t * made, const cudaResourceDesc* resource, const cudaTextureDesc* texture,
      const cudaResourceViewDesc* view)) {
  const CUDA_RESOURCE_DESC source = for_driver(at(resource));
  require(texture != nullptr, cudaErrorInvalidResourceHandle);
  auto sampling = with_sampling_of<CUDA_TEXTURE_DESC>(*texture);
  sampling.flags = read_flags(*texture, element_type(source));
  for (const auto& [field, flag] : texture_switches)
    sampling.flags |= texture->*field != 0 ? flag : 0;
  CUDA_RESOURCE_VIEW_DESC seen_as{};
  if (view != nullptr) seen_as = same_view<CUDA_RESOURCE_VIEW_DESC>(*view);
  return CU(cuTexObjectCreate)(made, &source, &sampling, view != nullptr ? &seen_as : nullptr);
}

FORWARD(cudaDestroyTextureObject, 1, context, cuTexObjectDestroy)

CALL(cudaGetTextureObjectResourceDesc, context, ,
     (cudaResourceDesc * resource, cudaTextureObject_t texture)) {
  at(resource) = for_runtime(resource_of(texture));
  return cudaSuccess;
}

CALL(cudaGetTextureObjectTextureDesc, context, ,
     (cudaTextureDesc * description, cudaTextureObject_t texture)) {
  CUDA_TEXTURE_DESC sampling{};
  check(CU(cuTexObjectGetTextureDesc)(&sampling, texture));
  at(description) = with_sampling_of<cudaTextureDesc>(sampling);
  for (const auto& [field, flag] : texture_switches)
    description->*field = int{(sampling.flags & flag) != 0};
  const CUarray_format type = element_type(resource_of(texture));
  if (is_always_normalized(type) ||
      (is_small_integer(type) && (sampling.flags & CU_TRSF_READ_AS_INTEGER) == 0))
    description->readMode = cudaReadModeNormalizedFloat;
  return cudaSuccess;
}

CALL(cudaGetTextureObjectResourceViewDesc, context, ,
     (cudaResourceViewDesc * view, cudaTextureObject_t texture)) {
  CUDA_RESOURCE_VIEW_DESC seen_as{};
  check(CU(cuTexObjectGetResourceViewDesc)(&seen_as, texture));
  at(view) = same_view<cudaResourceViewDesc>(seen_as);
  return cudaSuccess;
}

CALL(cudaCreateSurfaceObject, context, ,
     (cudaSurfaceObject_t * made, const cudaResourceDesc* resource)) {
  const CUDA_RESOURCE_DESC source = for_driver(at(resource));
  return CU(cuSurfObjectCreate)(made, &source);
}

FORWARD(cudaDestroySurfaceObject, 1, context, cuSurfObjectDestroy)

CALL(cudaGetSurfaceObjectResourceDesc, context, ,
     (cudaResourceDesc * resource, cudaSurfaceObject_t surface)) {
  CUDA_RESOURCE_DESC source{};
  check(CU(cuSurfObjectGetResourceDesc)(&source, surface));
  at(resource) = for_runtime(source);
  return cudaSuccess;
}

}  // namespace cudacompat::runtime
