// Copies.
#include <algorithm>

#include "runtime/channel_format.hpp"
#include "runtime/contexts.hpp"
#include "runtime/copy_shapes.hpp"
#include "runtime/ordering.hpp"

namespace cudacompat::runtime {
namespace {

/// Where a rectangle starts: in linear memory, or in an array.
struct corner {
  const void* memory;
  size_t pitch;
  cudaArray_const_t array = nullptr;
  size_t x = 0;  ///< In bytes.
  size_t y = 0;
  bool is_in_array = false;
};

corner in(cudaArray_const_t array, size_t x, size_t y) { return {nullptr, 0, array, x, y, true}; }

cudaError_t copy_rectangle(ordering when, corner to, corner from, size_t width, size_t height,
                           cudaMemcpyKind kind) {
  if (width == 0 || height == 0) return cudaSuccess;
  const auto type_of = [&](const corner& end, CUmemorytype named) {
    if (!end.is_in_array) require(height == 1 || end.pitch >= width, cudaErrorInvalidPitchValue);
    if (end.is_in_array) require(named != CU_MEMORYTYPE_HOST, cudaErrorInvalidMemcpyDirection);
    return end.is_in_array ? CU_MEMORYTYPE_ARRAY : named;
  };
  const memory_types types = memory_types_of(kind);
  const CUDA_MEMCPY2D copy{from.x,
                           from.y,
                           type_of(from, types.from),
                           from.memory,
                           as<CUdeviceptr>(from.memory),
                           as<CUarray>(from.array),
                           from.pitch,
                           to.x,
                           to.y,
                           type_of(to, types.to),
                           const_cast<void*>(to.memory),
                           as<CUdeviceptr>(to.memory),
                           as<CUarray>(to.array),
                           to.pitch,
                           width,
                           height};
  return SUBMIT(when, cuMemcpy2DUnaligned_v2, cuMemcpy2DAsync_v2, &copy);
}

cudaError_t copy_bytes(ordering when, void* to, const void* from, size_t size,
                       cudaMemcpyKind kind) {
  if (size == 0) return cudaSuccess;
  switch (kind) {
    case cudaMemcpyHostToHost: return copy_rectangle(when, {to, size}, {from, size}, size, 1, kind);
    case cudaMemcpyHostToDevice:
      return SUBMIT(when, cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, to, from, size);
    case cudaMemcpyDeviceToHost:
      return SUBMIT(when, cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, to, from, size);
    case cudaMemcpyDeviceToDevice:
      return SUBMIT(when, cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, to, from, size);
    case cudaMemcpyDefault: return SUBMIT(when, cuMemcpy, cuMemcpyAsync, to, from, size);
  }
  return cudaErrorInvalidMemcpyDirection;
}

cudaError_t copy_to_symbol(ordering when, const void* symbol, const void* from, size_t size,
                           size_t offset, cudaMemcpyKind kind) {
  return size == 0 ? cudaSuccess
                   : copy_bytes(when, symbol_target(symbol, size, offset, kind), from, size, kind);
}

cudaError_t copy_from_symbol(ordering when, void* to, const void* symbol, size_t size,
                             size_t offset, cudaMemcpyKind kind) {
  return size == 0 ? cudaSuccess
                   : copy_bytes(when, to, symbol_source(symbol, size, offset, kind), size, kind);
}

cudaError_t copy_2d(ordering when, void* to, size_t to_pitch, const void* from, size_t from_pitch,
                    size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(when, {to, to_pitch}, {from, from_pitch}, width, height, kind);
}

cudaError_t copy_2d_to_array(ordering when, cudaArray_t to, size_t x, size_t y, const void* from,
                             size_t pitch, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(when, in(to, x, y), {from, pitch}, width, height, kind);
}

cudaError_t copy_2d_from_array(ordering when, void* to, size_t pitch, cudaArray_const_t from,
                               size_t x, size_t y, size_t width, size_t height,
                               cudaMemcpyKind kind) {
  return copy_rectangle(when, {to, pitch}, in(from, x, y), width, height, kind);
}

cudaError_t copy_2d_between_arrays(ordering when, cudaArray_t to, size_t to_x, size_t to_y,
                                   cudaArray_const_t from, size_t from_x, size_t from_y,
                                   size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(when, in(to, to_x, to_y), in(from, from_x, from_y), width, height, kind);
}

/// Bytes that run on from row to row of an array, or lie in linear memory.
class byte_run {
 public:
  explicit byte_run(const void* memory) : at_{memory, 0} {}
  byte_run(cudaArray_const_t array, size_t x, size_t y) : at_(in(array, x, y)) {
    const CUDA_ARRAY3D_DESCRIPTOR described = describe_array(array);
    const copy_unit unit = copy_unit_of({described.Format, described.NumChannels});
    row_ = (described.Width + unit.side - 1) / unit.side * unit.bytes;
    require(x < row_);
  }

  /// The most that can be copied without passing the end of a row.
  size_t left_in_row() const { return row_ == 0 ? ~size_t{0} : row_ - at_.x; }
  bool has_rows_of(size_t width) const { return row_ == 0 || row_ == width; }

  /// Its next rows of this width.
  corner take(size_t width, size_t height) {
    corner taken = at_;
    if (row_ == 0) {
      taken.pitch = width;
      at_.memory = static_cast<const char*>(at_.memory) + width * height;
    } else {
      at_.y += (at_.x + width * height) / row_;
      at_.x = (at_.x + width * height) % row_;
    }
    return taken;
  }

 private:
  corner at_;
  size_t row_ = 0;
};

cudaError_t copy_run(ordering when, byte_run to, byte_run from, size_t size, cudaMemcpyKind kind) {
  while (size != 0) {
    const size_t width = std::min({size, to.left_in_row(), from.left_in_row()});
    const size_t height = to.has_rows_of(width) && from.has_rows_of(width) ? size / width : 1;
    check(copy_rectangle(when, to.take(width, height), from.take(width, height), width, height,
                         kind));
    size -= width * height;
  }
  return cudaSuccess;
}

cudaError_t copy_to_array(ordering when, cudaArray_t to, size_t x, size_t y, const void* from,
                          size_t size, cudaMemcpyKind kind) {
  return copy_run(when, {to, x, y}, byte_run(from), size, kind);
}

cudaError_t copy_from_array(ordering when, void* to, cudaArray_const_t from, size_t x, size_t y,
                            size_t size, cudaMemcpyKind kind) {
  return copy_run(when, byte_run(to), {from, x, y}, size, kind);
}

cudaError_t copy_between_arrays(ordering when, cudaArray_t to, size_t to_x, size_t to_y,
                                cudaArray_const_t from, size_t from_x, size_t from_y, size_t size,
                                cudaMemcpyKind kind) {
  return copy_run(when, {to, to_x, to_y}, {from, from_x, from_y}, size, kind);
}

cudaError_t copy_3d(ordering when, const cudaMemcpy3DParms* given) {
  if (is_empty(at(given).extent)) return cudaSuccess;
  const CUDA_MEMCPY3D copy = box_copy(*given);
  return SUBMIT(when, cuMemcpy3D_v2, cuMemcpy3DAsync_v2, &copy);
}

cudaError_t copy_3d_between_peers(ordering when, const cudaMemcpy3DPeerParms* given) {
  const cudaMemcpy3DPeerParms& peers = at(given);
  CUcontext from = primary_context(peers.srcDevice);
  CUcontext to = primary_context(peers.dstDevice);
  if (is_empty(peers.extent)) return cudaSuccess;
  const CUDA_MEMCPY3D local =
      box_copy({peers.srcArray, peers.srcPos, peers.srcPtr, peers.dstArray, peers.dstPos,
                peers.dstPtr, peers.extent, cudaMemcpyDeviceToDevice});
  auto copy = as<CUDA_MEMCPY3D_PEER>(local);
  copy.srcContext = from;
  copy.dstContext = to;
  return SUBMIT(when, cuMemcpy3DPeer, cuMemcpy3DPeerAsync, &copy);
}

cudaError_t copy_between_peers(ordering when, void* to, int to_device, const void* from,
                               int from_device, size_t size) {
  if (size == 0) return cudaSuccess;
  return SUBMIT(when, cuMemcpyPeer, cuMemcpyPeerAsync, to, primary_context(to_device), from,
                primary_context(from_device), size);
}

}  // namespace

TRANSFER(cudaMemcpy, 4, copy_bytes)
TRANSFER(cudaMemcpyToSymbol, 5, copy_to_symbol)
TRANSFER(cudaMemcpyFromSymbol, 5, copy_from_symbol)
TRANSFER(cudaMemcpy2D, 7, copy_2d)
TRANSFER(cudaMemcpy2DToArray, 8, copy_2d_to_array)
TRANSFER(cudaMemcpy2DFromArray, 8, copy_2d_from_array)
BLOCKING_TRANSFER(cudaMemcpy2DArrayToArray, 9, copy_2d_between_arrays)
TRANSFER(cudaMemcpyToArray, 6, copy_to_array)
TRANSFER(cudaMemcpyFromArray, 6, copy_from_array)
BLOCKING_TRANSFER(cudaMemcpyArrayToArray, 8, copy_between_arrays)
TRANSFER(cudaMemcpy3D, 1, copy_3d)
TRANSFER(cudaMemcpy3DPeer, 1, copy_3d_between_peers)

// These two have no per-thread form.
CALL(cudaMemcpyPeer, context, ,
     (void* to, int to_device, const void* from, int from_device, size_t size)) {
  return copy_between_peers(ordering::after(nullptr), to, to_device, from, from_device, size);
}
DELEGATE(cudaMemcpyPeerAsync, 6, context, , queue<copy_between_peers>)

#if CUDART_VERSION >= 13000
STREAM_CALL(cudaMemcpyBatchAsync, cuMemcpyBatchAsync,
            (void* const* to, const void* const* from, const size_t* sizes, size_t count,
             cudaMemcpyAttributes* attributes, size_t* firsts, size_t attribute_count,
             cudaStream_t stream)) {
  if (const auto& current = CU(cuMemcpyBatchAsync_v2))
    return current(to, from, sizes, count, attributes, firsts, attribute_count, stream);
  size_t failed = 0;
  return CU_AS(cuMemcpyBatchAsync, PFN_cuMemcpyBatchAsync_v12080)(
      to, from, sizes, count, attributes, firsts, attribute_count, &failed, stream);
}

STREAM_CALL(cudaMemcpy3DBatchAsync, cuMemcpy3DBatchAsync,
            (size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
             cudaStream_t stream)) {
  if (const auto& current = CU(cuMemcpy3DBatchAsync_v2))
    return current(count, copies, flags, stream);
  size_t failed = 0;
  return CU_AS(cuMemcpy3DBatchAsync, PFN_cuMemcpy3DBatchAsync_v12080)(count, copies, &failed, flags,
                                                                      stream);
}
#else
STREAM_FORWARD(cudaMemcpyBatchAsync, 9, cuMemcpyBatchAsync)
STREAM_FORWARD(cudaMemcpy3DBatchAsync, 5, cuMemcpy3DBatchAsync)
#endif

}  // namespace cudacompat::runtime
