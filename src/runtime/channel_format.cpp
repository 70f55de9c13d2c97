#include "runtime/channel_format.hpp"

#include "runtime/call.hpp"

namespace cudacompat::runtime {
namespace {

struct format_row {
  CUarray_format type;
  cudaChannelFormatKind kind;
  unsigned char bits;
  unsigned char channels;     ///< 0 if it may have 1, 2 or 4.
  unsigned char block_bytes;  ///< 0 unless it is compressed.
};

constexpr format_row formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8, 0, 0},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16, 0, 0},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32, 0, 0},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8, 0, 0},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16, 0, 0},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32, 0, 0},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16, 0, 0},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32, 0, 0},
    {CU_AD_FORMAT_NV12, cudaChannelFormatKindNV12, 8, 3, 0},
    {CU_AD_FORMAT_UNORM_INT8X1, cudaChannelFormatKindUnsignedNormalized8X1, 8, 1, 0},
    {CU_AD_FORMAT_UNORM_INT8X2, cudaChannelFormatKindUnsignedNormalized8X2, 8, 2, 0},
    {CU_AD_FORMAT_UNORM_INT8X4, cudaChannelFormatKindUnsignedNormalized8X4, 8, 4, 0},
    {CU_AD_FORMAT_UNORM_INT16X1, cudaChannelFormatKindUnsignedNormalized16X1, 16, 1, 0},
    {CU_AD_FORMAT_UNORM_INT16X2, cudaChannelFormatKindUnsignedNormalized16X2, 16, 2, 0},
    {CU_AD_FORMAT_UNORM_INT16X4, cudaChannelFormatKindUnsignedNormalized16X4, 16, 4, 0},
    {CU_AD_FORMAT_SNORM_INT8X1, cudaChannelFormatKindSignedNormalized8X1, 8, 1, 0},
    {CU_AD_FORMAT_SNORM_INT8X2, cudaChannelFormatKindSignedNormalized8X2, 8, 2, 0},
    {CU_AD_FORMAT_SNORM_INT8X4, cudaChannelFormatKindSignedNormalized8X4, 8, 4, 0},
    {CU_AD_FORMAT_SNORM_INT16X1, cudaChannelFormatKindSignedNormalized16X1, 16, 1, 0},
    {CU_AD_FORMAT_SNORM_INT16X2, cudaChannelFormatKindSignedNormalized16X2, 16, 2, 0},
    {CU_AD_FORMAT_SNORM_INT16X4, cudaChannelFormatKindSignedNormalized16X4, 16, 4, 0},
    {CU_AD_FORMAT_BC1_UNORM, cudaChannelFormatKindUnsignedBlockCompressed1, 8, 4, 8},
    {CU_AD_FORMAT_BC1_UNORM_SRGB, cudaChannelFormatKindUnsignedBlockCompressed1SRGB, 8, 4, 8},
    {CU_AD_FORMAT_BC2_UNORM, cudaChannelFormatKindUnsignedBlockCompressed2, 8, 4, 16},
    {CU_AD_FORMAT_BC2_UNORM_SRGB, cudaChannelFormatKindUnsignedBlockCompressed2SRGB, 8, 4, 16},
    {CU_AD_FORMAT_BC3_UNORM, cudaChannelFormatKindUnsignedBlockCompressed3, 8, 4, 16},
    {CU_AD_FORMAT_BC3_UNORM_SRGB, cudaChannelFormatKindUnsignedBlockCompressed3SRGB, 8, 4, 16},
    {CU_AD_FORMAT_BC7_UNORM, cudaChannelFormatKindUnsignedBlockCompressed7, 8, 4, 16},
    {CU_AD_FORMAT_BC7_UNORM_SRGB, cudaChannelFormatKindUnsignedBlockCompressed7SRGB, 8, 4, 16},
    {CU_AD_FORMAT_BC4_UNORM, cudaChannelFormatKindUnsignedBlockCompressed4, 8, 1, 8},
    {CU_AD_FORMAT_BC4_SNORM, cudaChannelFormatKindSignedBlockCompressed4, 8, 1, 8},
    {CU_AD_FORMAT_BC5_UNORM, cudaChannelFormatKindUnsignedBlockCompressed5, 8, 2, 16},
    {CU_AD_FORMAT_BC5_SNORM, cudaChannelFormatKindSignedBlockCompressed5, 8, 2, 16},
    {CU_AD_FORMAT_BC6H_UF16, cudaChannelFormatKindUnsignedBlockCompressed6H, 16, 3, 16},
    {CU_AD_FORMAT_BC6H_SF16, cudaChannelFormatKindSignedBlockCompressed6H, 16, 3, 16},
    {CU_AD_FORMAT_UNORM_INT_101010_2, cudaChannelFormatKindUnsignedNormalized1010102, 10, 4, 0},
};

const format_row& row_of(CUarray_format type) {
  for (const format_row& row : formats) {
    if (row.type == type) return row;
  }
  throw cudaErrorInvalidChannelDescriptor;
}

}  // namespace

cudaChannelFormatDesc channels_of(array_format format) {
  const format_row& row = row_of(format.type);
  const auto bits = [&](unsigned channel) { return channel < format.channels ? int{row.bits} : 0; };
  return {bits(0), bits(1), bits(2), row.type == CU_AD_FORMAT_UNORM_INT_101010_2 ? 2 : bits(3),
          row.kind};
}

array_format format_of(const cudaChannelFormatDesc& channels) {
  const unsigned count = channels.w != 0 ? 4 : channels.z != 0 ? 3 : channels.y != 0 ? 2 : 1;
  for (const format_row& row : formats) {
    if (row.kind != channels.f || (row.channels == 0 ? count == 3 : count != row.channels))
      continue;
    const cudaChannelFormatDesc same = channels_of({row.type, count});
    if (std::memcmp(&same, &channels, sizeof same) == 0) return {row.type, count};
  }
  throw cudaErrorInvalidChannelDescriptor;
}

copy_unit copy_unit_of(array_format format) {
  const format_row& row = row_of(format.type);
  if (row.block_bytes != 0) return {row.block_bytes, 4};
  const cudaChannelFormatDesc bits = channels_of(format);
  return {static_cast<size_t>(bits.x + bits.y + bits.z + bits.w) / 8, 1};
}

CUDA_ARRAY3D_DESCRIPTOR array_descriptor(const cudaChannelFormatDesc& channels, cudaExtent extent,
                                         unsigned flags) {
  const array_format format = format_of(channels);
  return {extent.width, extent.height, extent.depth, format.type, format.channels, flags};
}

CUDA_ARRAY3D_DESCRIPTOR describe_array(cudaArray_const_t array) {
  CUDA_ARRAY3D_DESCRIPTOR described{};
  check(CU(cuArray3DGetDescriptor_v2)(&described, array));
  return described;
}

CUDACOMPAT_API cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                           cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

}  // namespace cudacompat::runtime
