#include "say.cuh"

static cudaArray_t new_array(const cudaChannelFormatDesc& channels, size_t width, size_t height,
                             unsigned flags = 0) {
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &channels, width, height, flags);
  return array;
}

static cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

CHAPTER(formats) {
  constexpr int shapes[][4] = {{8},
                               {8, 8},
                               {8, 8, 8},
                               {8, 8, 8, 8},
                               {16},
                               {16, 16},
                               {16, 16, 16},
                               {16, 16, 16, 16},
                               {32},
                               {32, 32, 32, 32},
                               {10, 10, 10, 2},
                               {64},
                               {8, 16},
                               {0, 8},
                               {}};
  for (int kind = 0; kind <= cudaChannelFormatKindUnsignedNormalized1010102; ++kind) {
    for (const auto& bits : shapes) {
      cudaChannelFormatDesc channels = cudaCreateChannelDesc(
          bits[0], bits[1], bits[2], bits[3], static_cast<cudaChannelFormatKind>(kind));
      cudaArray_t array = nullptr;
      const cudaError_t status = cudaMallocArray(&array, &channels, 16, 16);
      if (status == cudaErrorInvalidChannelDescriptor) continue;
      SHOW(kind, bits[0], bits[1], bits[2], bits[3], status);
      if (status != cudaSuccess) continue;
      cudaGetChannelDesc(&channels, array);
      SHOW(channels.f, channels.x, channels.y, channels.z, channels.w);
      for (int mode = 0; mode < 4; ++mode) {
        const cudaResourceDesc resource = resource_of(array);
        cudaTextureDesc sampling{};
        sampling.readMode = static_cast<cudaTextureReadMode>(mode / 2);
        sampling.filterMode = static_cast<cudaTextureFilterMode>(mode % 2);
        sampling.sRGB = kind == 18 || kind == 20 || kind == 22 || kind == 30;
        cudaTextureObject_t texture = 0;
        CUDA_TEXTURE_DESC in_driver{};
        const cudaError_t made = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
        if (made == cudaSuccess) {
          cudaGetTextureObjectTextureDesc(&sampling, texture);
          cuTexObjectGetTextureDesc(&in_driver, texture);
        }
        SHOW(kind, mode, made, sampling.readMode, in_driver.flags);
      }
      cudaFreeArray(array);
    }
  }
}

CHAPTER(arrays) {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  cudaMipmappedArray_t levels = nullptr;
  cudaChannelFormatDesc channels{};
  cudaExtent extent{};
  unsigned flags = 0;
  SAY(cudaMallocArray(&array, &floats, 0, 0));
  SAY(cudaMallocArray(&array, nullptr, 4, 4));
  SAY(cudaMallocArray(&array, &floats, 4, 4, cudaArrayLayered));
  SAY(cudaMalloc3DArray(&array, &floats, {4, 0, 4}));
  SAY(cudaMalloc3DArray(&array, &floats, {4, 5, 6}, cudaArrayCubemap));
  SAY(cudaMalloc3DArray(&array, &floats, {4, 0, 3}, cudaArrayLayered));
  SAY(cudaArrayGetInfo(&channels, &extent, &flags, array));
  SHOW(channels.x, extent.width, extent.height, extent.depth, flags);
  SAY(cudaArrayGetInfo(nullptr, nullptr, nullptr, nullptr));
  SAY(cudaFreeArray(array));
  SAY(cudaFreeArray(nullptr));
  SAY(cudaMallocMipmappedArray(&levels, &floats, {32, 16, 0}, 3));
  SAY(cudaGetMipmappedArrayLevel(&array, levels, 9));
  SAY(cudaGetMipmappedArrayLevel(&array, levels, 2));
  SAY(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  SHOW(extent.width, extent.height);
  SAY(cudaFreeMipmappedArray(levels));
  SAY(cudaFreeMipmappedArray(nullptr));
  SAY(cudaArrayGetPlane(&array, new_array({8, 8, 8, 0, cudaChannelFormatKindNV12}, 16, 16), 1));
  cudaArraySparseProperties sparse{};
  SAY(cudaArrayGetSparseProperties(&sparse, new_array(floats, 512, 512, cudaArraySparse)));
  SAY(cudaMallocMipmappedArray(&levels, &floats, {512, 512, 0}, 3, cudaArraySparse));
  SAY(cudaMipmappedArrayGetSparseProperties(&sparse, levels));
  SHOW(sparse.tileExtent.width, sparse.miptailFirstLevel);
}

CHAPTER(recent_array_calls) {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaMipmappedArray_t levels = nullptr;
  cudaArrayMemoryRequirements needed{};
  SAY(cudaArrayGetMemoryRequirements(&needed, new_array(floats, 512, 512, cudaArrayDeferredMapping),
                                     0));
  SHOW(needed.size);
  SAY(cudaMallocMipmappedArray(&levels, &floats, {512, 512, 0}, 3, cudaArrayDeferredMapping));
  SAY(cudaMipmappedArrayGetMemoryRequirements(&needed, levels, 0));
  SHOW(needed.size);
}

CHAPTER(array_copies) {
  const std::vector<unsigned char> source = pattern(4096);
  std::vector<unsigned char> host(4096);
  const cudaStream_t stream = default_stream;
  const cudaChannelFormatDesc shorts = cudaCreateChannelDesc<short2>();
  cudaArray_t a = new_array(shorts, 16, 16);
  cudaArray_t b = new_array(shorts, 24, 16);
  const auto state = [&] {
    SHOW(hash_of(host.data(), host.size()));
    SAY(cudaMemcpy2DFromArray(host.data(), 64, a, 0, 0, 64, 16, cudaMemcpyDeviceToHost));
    SAY(cudaMemcpyFromArray(&host[1024], b, 0, 0, 96 * 16, cudaMemcpyDefault));
    SHOW(hash_of(host.data(), host.size()));
  };
  SAY(cudaMemcpy2DToArray(a, 0, 0, source.data(), 70, 64, 16, cudaMemcpyHostToDevice));
  SAY(cudaMemcpyToArray(b, 0, 0, &source[9], 96 * 16, cudaMemcpyHostToDevice));
  state();
  SAY(cudaMemcpy2DToArrayAsync(a, 8, 2, &source[5], 20, 12, 3, cudaMemcpyHostToDevice, stream));
  SAY(cudaMemcpyToArrayAsync(b, 40, 1, &source[3], 300, cudaMemcpyHostToDevice, stream));
  SAY(cudaMemcpy2DFromArrayAsync(&host[3000], 20, a, 4, 1, 16, 5, cudaMemcpyDeviceToHost, stream));
  SAY(cudaMemcpyFromArrayAsync(&host[3200], a, 12, 3, 200, cudaMemcpyDeviceToHost, stream));
  state();
  SAY(cudaMemcpy2DArrayToArray(b, 8, 9, a, 4, 1, 32, 4));
  SAY(cudaMemcpyArrayToArray(a, 20, 8, b, 44, 2, 256));
  state();
  SAY(cudaMemcpy2DToArray(a, 0, 0, source.data(), 64, 64, 2, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpy2DToArray(a, 0, 0, source.data(), 8, 64, 2, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy2DToArray(a, 8, 0, source.data(), 64, 64, 2, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy2DFromArray(host.data(), 64, a, 0, 0, 64, 2, cudaMemcpyHostToDevice));
  SAY(cudaMemcpyToArray(a, 0, 15, source.data(), 128, cudaMemcpyHostToDevice));

  cudaArray_t cube = nullptr;
  SAY(cudaMalloc3DArray(&cube, &shorts, {8, 8, 8}));
  cudaMemcpy3DParms copy{nullptr,
                         {},
                         {const_cast<unsigned char*>(source.data()), 32, 8, 8},
                         cube,
                         {},
                         {},
                         {8, 8, 8},
                         cudaMemcpyHostToDevice};
  SAY(cudaMemcpy3D(&copy));
  copy = {cube,      {1, 2, 3},
          {},        nullptr,
          {4, 1, 0}, {host.data(), 40, 8, 8},
          {5, 4, 3}, cudaMemcpyDeviceToHost};
  SAY(cudaMemcpy3D(&copy));
  copy.kind = cudaMemcpyHostToHost;
  SAY(cudaMemcpy3D(&copy));
  copy = {cube, {1, 2, 3}, {}, a, {2, 1, 0}, {}, {5, 4, 1}, cudaMemcpyDeviceToDevice};
  SAY(cudaMemcpy3D(&copy));
  copy.dstArray = new_array(cudaCreateChannelDesc<char>(), 64, 16);
  SAY(cudaMemcpy3D(&copy));
  state();

  cudaArray_t blocks =
      new_array({8, 8, 8, 8, cudaChannelFormatKindUnsignedBlockCompressed1}, 16, 16);
  copy = {nullptr,
          {},
          {const_cast<unsigned char*>(source.data()), 64, 0, 16},
          blocks,
          {},
          {},
          {16, 16, 1},
          cudaMemcpyHostToDevice};
  SAY(cudaMemcpy3D(&copy));
  copy.srcPos = {4, 4, 0};
  copy.dstPos = {4, 8, 0};
  copy.extent = {8, 4, 1};
  SAY(cudaMemcpy3D(&copy));
  SAY(cudaMemcpy2DFromArray(host.data(), 32, blocks, 0, 0, 32, 4, cudaMemcpyDeviceToHost));
  SHOW(hash_of(host.data(), 128));
}

__global__ void sample(float* out, cudaTextureObject_t texture) {
  out[threadIdx.x] = tex2D<float>(texture, 0.11F * threadIdx.x - 0.4F, 0.3F);
}
__global__ void fetch(int* out, cudaTextureObject_t texture) { *out = tex1Dfetch<int>(texture, 3); }
__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite<unsigned char>(threadIdx.x * 15, surface, threadIdx.x, blockIdx.x);
}

CHAPTER(textures) {
  const cudaChannelFormatDesc bytes = cudaCreateChannelDesc<unsigned char>();
  cudaArray_t array = new_array(bytes, 16, 16, cudaArraySurfaceLoadStore);
  cudaResourceDesc resource = resource_of(array);
  cudaResourceDesc found{};
  cudaSurfaceObject_t surface = 0;
  SAY(cudaCreateSurfaceObject(&surface, &resource));
  LAUNCH(paint<<<16, 16>>>(surface));
  SAY(cudaGetSurfaceObjectResourceDesc(&found, surface));
  SHOW(found.resType, found.res.array.array == array);
  SAY(cudaDeviceSynchronize());
  SAY(cudaDestroySurfaceObject(surface));

  float* out = zeroed<float>(16);
  cudaTextureObject_t texture = 0;
  cudaTextureDesc sampling{{cudaAddressModeBorder, cudaAddressModeMirror},
                           cudaFilterModeLinear,
                           cudaReadModeNormalizedFloat,
                           0,
                           {0.25F},
                           1};
  cudaResourceViewDesc view{cudaResViewFormatUnsignedChar1, 16, 16};
  SAY(cudaCreateTextureObject(&texture, nullptr, &sampling, nullptr));
  SAY(cudaCreateTextureObject(&texture, &resource, nullptr, nullptr));
  SAY(cudaCreateTextureObject(&texture, &resource, &sampling, &view));
  LAUNCH(sample<<<1, 16>>>(out, texture));
  cudaTextureDesc again{};
  view = {};
  SAY(cudaGetTextureObjectTextureDesc(&again, texture));
  SAY(cudaGetTextureObjectResourceViewDesc(&view, texture));
  SHOW(hash_of(out, 64), again.addressMode[1], again.normalizedCoords, view.format, view.width);
  SAY(cudaDestroyTextureObject(texture));
  SAY(cudaDestroyTextureObject(0));

  auto* memory = zeroed<unsigned char>(4096);
  cudaMemcpy(memory, pattern(4096).data(), 4096, cudaMemcpyDefault);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {memory, bytes, 16, 8, 512};
  SAY(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  LAUNCH(sample<<<1, 16>>>(out, texture));
  SAY(cudaGetTextureObjectResourceDesc(&found, texture));
  SHOW(hash_of(out, 64), found.res.pitch2D.desc.x, found.res.pitch2D.height,
       found.res.pitch2D.pitchInBytes);

  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory, cudaCreateChannelDesc<int>(), 4096};
  const cudaTextureDesc plain{};
  int* fetched = zeroed();
  SAY(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
  LAUNCH(fetch<<<1, 1>>>(fetched, texture));
  SAY(cudaGetTextureObjectResourceDesc(&found, texture));
  SHOW(value_at(fetched), found.res.linear.desc.f, found.res.linear.sizeInBytes);

  resource.resType = cudaResourceTypeMipmappedArray;
  SAY(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &bytes, {16, 16, 0}, 2));
  SAY(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  SAY(cudaGetTextureObjectResourceDesc(&found, texture));
  SHOW(found.res.mipmap.mipmap == resource.res.mipmap.mipmap);
}
