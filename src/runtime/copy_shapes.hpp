#pragma once

#include "runtime/toolkit.hpp"

// The runtime's descriptions of a copy, and the driver's. Each ends the call if a copy is
// malformed.
namespace cudacompat::runtime {

struct memory_types {
  CUmemorytype from, to;
};
memory_types memory_types_of(cudaMemcpyKind kind);

CUDA_MEMCPY3D box_copy(const cudaMemcpy3DParms& copy);
cudaMemcpy3DParms box_copy_for_runtime(const CUDA_MEMCPY3D& copy);

/// A run of bytes, as a box of one row.
CUDA_MEMCPY3D row_copy(void* to, const void* from, size_t size, cudaMemcpyKind kind);

/// The address of these bytes of a variable, which is the target or the source of a copy of `kind`.
void* symbol_target(const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind);
const void* symbol_source(const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind);

}  // namespace cudacompat::runtime
