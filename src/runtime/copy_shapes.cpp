#include "runtime/copy_shapes.hpp"

#include "runtime/call.hpp"
#include "runtime/channel_format.hpp"
#include "runtime/variables.hpp"

namespace cudacompat::runtime {
namespace {

/// That of bytes, if there is no array.
copy_unit unit_of(const void* array) {
  if (array == nullptr) return {1, 1};
  const CUDA_ARRAY3D_DESCRIPTOR described = describe_array(static_cast<cudaArray_const_t>(array));
  return copy_unit_of({described.Format, described.NumChannels});
}

size_t units_in(size_t elements, copy_unit unit) { return (elements + unit.side - 1) / unit.side; }

/// One end of a box, in the order of the driver's fields.
struct box_end {
  size_t x, y, z, level;
  CUmemorytype type;
  unsigned padding;  ///< The driver compares whole descriptions when it updates a graph.
  const void* host;
  CUdeviceptr device;
  CUarray array;
  void* reserved;
  size_t pitch, height;
};
static_assert(offsetof(CUDA_MEMCPY3D, dstXInBytes) == sizeof(box_end) &&
              offsetof(CUDA_MEMCPY3D, WidthInBytes) == 2 * sizeof(box_end));

struct box {
  box_end from, to;
  cudaExtent extent;
};

box_end end_in_memory(const cudaPitchedPtr& memory, cudaPos at, CUmemorytype type) {
  const bool is_host = type == CU_MEMORYTYPE_HOST;
  return {at.x,
          at.y,
          at.z,
          0,
          type,
          0,
          is_host ? memory.ptr : nullptr,
          is_host ? 0 : as<CUdeviceptr>(memory.ptr),
          nullptr,
          nullptr,
          memory.pitch,
          memory.ysize};
}

/// Beside an array, NVIDIA's runtime counts the other end's x in that array's elements too, though
/// its manual says bytes.
box_end end_of(cudaArray_t array, copy_unit unit, const cudaPitchedPtr& memory, cudaPos at,
               CUmemorytype type, const cudaExtent& bytes) {
  require((array == nullptr) != (memory.ptr == nullptr));
  if (array != nullptr) {
    require(type != CU_MEMORYTYPE_HOST);
    return {at.x / unit.side * unit.bytes,
            at.y / unit.side,
            at.z,
            0,
            CU_MEMORYTYPE_ARRAY,
            0,
            nullptr,
            0,
            as<CUarray>(array),
            nullptr,
            0,
            0};
  }
  const bool has_rows = bytes.height > 1 || bytes.depth > 1;
  require((!has_rows || memory.pitch >= bytes.width) &&
              (bytes.depth <= 1 || memory.ysize >= bytes.height),
          cudaErrorInvalidPitchValue);
  return end_in_memory(memory, {at.x * unit.bytes, at.y, at.z}, type);
}

void* place_in_variable(const void* symbol, size_t size, size_t offset) {
  const device_variable variable = find_variable(symbol);
  require(offset <= variable.size && size <= variable.size - offset);
  return static_cast<char*>(variable.address) + offset;
}

}  // namespace

memory_types memory_types_of(cudaMemcpyKind kind) {
  switch (kind) {
    case cudaMemcpyHostToHost: return {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST};
    case cudaMemcpyHostToDevice: return {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE};
    case cudaMemcpyDeviceToHost: return {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
    case cudaMemcpyDeviceToDevice: return {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE};
    case cudaMemcpyDefault: return {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED};
  }
  throw cudaErrorInvalidMemcpyDirection;
}

CUDA_MEMCPY3D box_copy(const cudaMemcpy3DParms& copy) {
  const memory_types types = memory_types_of(copy.kind);
  const copy_unit from = unit_of(copy.srcArray);
  const copy_unit to = unit_of(copy.dstArray);
  require(copy.srcArray == nullptr || copy.dstArray == nullptr || from.bytes == to.bytes);
  const copy_unit unit = copy.srcArray != nullptr ? from : to;
  const cudaExtent bytes{units_in(copy.extent.width, unit) * unit.bytes,
                         units_in(copy.extent.height, unit), copy.extent.depth};
  return as<CUDA_MEMCPY3D>(
      box{end_of(copy.srcArray, unit, copy.srcPtr, copy.srcPos, types.from, bytes),
          end_of(copy.dstArray, unit, copy.dstPtr, copy.dstPos, types.to, bytes), bytes});
}

cudaMemcpy3DParms box_copy_for_runtime(const CUDA_MEMCPY3D& copy) {
  const auto [from, to, bytes] = as<box>(copy);
  cudaMemcpy3DParms same{};
  const copy_unit unit = unit_of(from.type == CU_MEMORYTYPE_ARRAY ? from.array
                                 : to.type == CU_MEMORYTYPE_ARRAY ? to.array
                                                                  : nullptr);
  const auto describe = [&](const box_end& end, cudaArray_t& array, cudaPos& at,
                            cudaPitchedPtr& memory) {
    const size_t side = end.type == CU_MEMORYTYPE_ARRAY ? unit.side : 1;
    at = {end.x / unit.bytes * side, end.y * side, end.z};
    if (end.type == CU_MEMORYTYPE_ARRAY) {
      array = as<cudaArray_t>(end.array);

    } else {
      memory = {
          end.type == CU_MEMORYTYPE_HOST ? const_cast<void*>(end.host) : as<void*>(end.device),
          end.pitch, 0, end.height};
    }
  };
  describe(to, same.dstArray, same.dstPos, same.dstPtr);
  describe(from, same.srcArray, same.srcPos, same.srcPtr);
  same.extent = {bytes.width / unit.bytes * unit.side, bytes.height * unit.side, bytes.depth};
  const bool is_unified = from.type == CU_MEMORYTYPE_UNIFIED || to.type == CU_MEMORYTYPE_UNIFIED;
  same.kind = is_unified ? cudaMemcpyDefault
                         : as<cudaMemcpyKind>((from.type != CU_MEMORYTYPE_HOST ? 2 : 0) +
                                              (to.type != CU_MEMORYTYPE_HOST ? 1 : 0));
  return same;
}

CUDA_MEMCPY3D row_copy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  const memory_types types = memory_types_of(kind);
  return as<CUDA_MEMCPY3D>(box{end_in_memory({const_cast<void*>(from), 0, 0, 0}, {}, types.from),
                               end_in_memory({to, 0, 0, 0}, {}, types.to),
                               {size, 1, 1}});
}

void* symbol_target(const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  void* place = place_in_variable(symbol, size, offset);
  require(memory_types_of(kind).to != CU_MEMORYTYPE_HOST, cudaErrorInvalidMemcpyDirection);
  return place;
}

const void* symbol_source(const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  const void* place = place_in_variable(symbol, size, offset);
  require(memory_types_of(kind).from != CU_MEMORYTYPE_HOST, cudaErrorInvalidMemcpyDirection);
  return place;
}

}  // namespace cudacompat::runtime
