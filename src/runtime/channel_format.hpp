#pragma once

#include "runtime/toolkit.hpp"

// The runtime describes an array's elements by the bits of each channel, the driver by a type.
namespace cudacompat::runtime {

struct array_format {
  CUarray_format type;
  unsigned channels;
};

/// Each ends the call with `cudaErrorInvalidChannelDescriptor` if the other API has no such format.
array_format format_of(const cudaChannelFormatDesc& channels);
cudaChannelFormatDesc channels_of(array_format format);

/// What a copy counts in: one element, or for a compressed format a block of 4 by 4.
struct copy_unit {
  size_t bytes;
  size_t side;
};
copy_unit copy_unit_of(array_format format);

CUDA_ARRAY3D_DESCRIPTOR array_descriptor(const cudaChannelFormatDesc& channels, cudaExtent extent,
                                         unsigned flags);
CUDA_ARRAY3D_DESCRIPTOR describe_array(cudaArray_const_t array);

}  // namespace cudacompat::runtime
