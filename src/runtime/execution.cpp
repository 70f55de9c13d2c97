// Execution control and occupancy.
#include "runtime/execution.hpp"

#include <algorithm>
#include <vector>

#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "runtime/kernels.hpp"

namespace cudacompat::runtime {
namespace {

/// A size out of range becomes one that the driver refuses, not a smaller one that it takes.
unsigned clamped(size_t bytes) { return static_cast<unsigned>(std::min<size_t>(bytes, ~0U)); }

bool fits_device(dim3 grid, dim3 block) {
  const auto fits = [device = current_device()](unsigned long long size, int attribute) {
    int limit = 0;
    check(CU(cuDeviceGetAttribute)(&limit, attribute, device));
    return size != 0 && size <= static_cast<unsigned>(limit);
  };
  const unsigned sizes[] = {block.x, block.y, block.z, grid.x, grid.y, grid.z};
  for (int i = 0; i < 6; ++i) {
    if (!fits(sizes[i], cudaDevAttrMaxBlockDimX + i)) return false;
  }
  return fits(1ULL * block.x * block.y * block.z, cudaDevAttrMaxThreadsPerBlock);
}

/// Before CUDA 13, sizes that no kernel could have get an error of their own.
cudaError_t launch_status(cudaError_t status, dim3 grid, dim3 block) {
  const bool is_misshapen =
      CUDART_VERSION < 13000 && status == cudaErrorInvalidValue && !fits_device(grid, block);
  return is_misshapen ? cudaErrorInvalidConfiguration : status;
}

cudaError_t launch_cooperative(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return launch_status(
      CU(cuLaunchCooperativeKernel)(function_for(kernel), grid.x, grid.y, grid.z, block.x, block.y,
                                    block.z, clamped(shared_bytes), stream, arguments),
      grid, block);
}

CUlaunchConfig for_driver(const cudaLaunchConfig_t& config) {
  const dim3& grid = config.gridDim;
  const dim3& block = config.blockDim;
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          clamped(config.dynamicSmemBytes),
          config.stream,
          as<CUlaunchAttribute*>(config.attrs),
          config.numAttrs};
}

/// Whether a launch does the same without it, if perhaps more slowly.
bool is_hint(const cudaLaunchAttribute& attribute) {
  const cudaLaunchAttributeValue& value = attribute.val;
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative: return value.cooperative == 0;
    case cudaLaunchAttributeClusterDimension:
      return value.clusterDim.x == 1 && value.clusterDim.y == 1 && value.clusterDim.z == 1;
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      return value.deviceUpdatableKernelNode.deviceUpdatable == 0;
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent: return false;
    default: return true;
  }
}

/// For a driver that may not know the hints, or the call that takes them.
cudaError_t launch_without_hints(cudaLaunchConfig_t config, const void* kernel, void** arguments) {
  std::vector<cudaLaunchAttribute> needed;
  std::remove_copy_if(config.attrs, config.attrs + config.numAttrs, std::back_inserter(needed),
                      is_hint);
  if (needed.empty() ||
      (needed.size() == 1 && needed.front().id == cudaLaunchAttributeCooperative)) {
    return (needed.empty() ? launch : launch_cooperative)(
        kernel, config.gridDim, config.blockDim, arguments, config.dynamicSmemBytes, config.stream);
  }
  config.attrs = needed.data();
  config.numAttrs = static_cast<unsigned>(needed.size());
  const CUlaunchConfig same = for_driver(config);
  return launch_status(CU(cuLaunchKernelEx)(&same, function_for(kernel), arguments, nullptr),
                       config.gridDim, config.blockDim);
}

cudaError_t launch_extended(cudaStream_t default_stream, const cudaLaunchConfig_t* given,
                            const void* kernel, void** arguments) {
  cudaLaunchConfig_t config = at(given);
  if (config.stream == nullptr) config.stream = default_stream;
  require(config.numAttrs == 0 || config.attrs != nullptr);
  if (const auto& extended = CU(cuLaunchKernelEx)) {
    const CUlaunchConfig same = for_driver(config);
    const cudaError_t status = extended(&same, function_for(kernel), arguments, nullptr);
    if (status != cudaErrorInvalidValue || !driver_is_older())
      return launch_status(status, config.gridDim, config.blockDim);
  }
  return launch_without_hints(config, kernel, arguments);
}

cudaError_t change_function(const void* kernel, function_setting setting) {
  loaded_kernel* known = find_kernel(kernel);
  if (known == nullptr) return setting.apply_to(function_for(kernel));
  // Before CUDA 13, it ends with the context.
  return CUDART_VERSION >= 13000 ? set_for_device(kernel, setting) : known->change(setting);
}

}  // namespace

CUfunction function_for(const void* kernel) {
  if (const loaded_kernel* known = find_kernel(kernel)) return known->function();
  // The driver can tell whether it is a kernel of some library.
  const auto& in_context = CU(cuKernelGetFunction);
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  require(static_cast<bool>(in_context), cudaErrorInvalidResourceHandle);
  CUfunction function = nullptr;
  const cudaError_t status = in_context(&function, kernel);
  if (status == cudaErrorInvalidResourceHandle) return as<CUfunction>(kernel);
  check(status);
  return function;
}

cudaError_t launch(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                   cudaStream_t stream) {
  return launch_status(
      CU(cuLaunchKernel)(function_for(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                         clamped(shared_bytes), stream, arguments, nullptr),
      grid, block);
}

STREAM_DELEGATE(cudaLaunchKernel, 6, cuLaunchKernel, launch)
STREAM_DELEGATE(cudaLaunchCooperativeKernel, 6, cuLaunchCooperativeKernel, launch_cooperative)
WITH_DEFAULT_STREAM(cudaLaunchKernelExC, _ptsz, 3, context, cuLaunchKernel, launch_extended)
STREAM_FORWARD(cudaLaunchHostFunc, 3, cuLaunchHostFunc)

CALL(cudaFuncGetAttributes, context, cuFuncGetAttribute,
     (cudaFuncAttributes * attributes, const void* kernel)) {
  cudaFuncAttributes& result = at(attributes);
  loaded_kernel* known = find_kernel(kernel);
  result = known != nullptr ? known->attributes() : attributes_of(function_for(kernel));
  return cudaSuccess;
}

CALL(cudaFuncSetAttribute, context, cuFuncSetAttribute,
     (const void* kernel, cudaFuncAttribute name, int value)) {
  return change_function(kernel, {name, value});
}

CALL(cudaFuncSetCacheConfig, context, cuFuncSetCacheConfig,
     (const void* kernel, cudaFuncCache config)) {
  return change_function(kernel, {std::nullopt, config});
}

CALL(cudaFuncSetSharedMemConfig, context, cuFuncSetSharedMemConfig,
     (const void* kernel, cudaSharedMemConfig config)) {
  return CU(cuFuncSetSharedMemConfig)(function_for(kernel), config);
}

CALL(cudaFuncGetName, context, , (const char** name, const void* kernel)) {
  at(name) = kernel_symbol(kernel);
  return *name != nullptr ? cudaSuccess : CU(cuFuncGetName)(name, function_for(kernel));
}

CALL(cudaFuncGetParamInfo, context, cuFuncGetParamInfo,
     (const void* kernel, size_t index, size_t* offset, size_t* size)) {
  return CU(cuFuncGetParamInfo)(function_for(kernel), index, offset, size);
}

CALL(cudaGetFuncBySymbol, context, , (cudaFunction_t * function, const void* kernel)) {
  loaded_kernel* known = find_kernel(kernel);
  require(known != nullptr, cudaErrorInvalidDeviceFunction);
  at(function) = known->function();
  known->expose_function();
  return cudaSuccess;
}

CALL(cudaGetKernel, context, , (cudaKernel_t * handle, const void* kernel)) {
  at(handle) = kernel_handle(kernel);
  return cudaSuccess;
}

CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, context,
     cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int* blocks, const void* kernel, int block_size, size_t shared_bytes, unsigned flags)) {
  if (loaded_kernel* known = find_kernel(kernel))
    return known->occupancy(at(blocks), block_size, shared_bytes, flags);
  return CU(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(blocks, function_for(kernel),
                                                                  block_size, shared_bytes, flags);
}

CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, context,
     cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int* blocks, const void* kernel, int block_size, size_t shared_bytes)) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags_body(
      blocks, kernel, block_size, shared_bytes, cudaOccupancyDefault);
}

CALL(cudaOccupancyAvailableDynamicSMemPerBlock, context, cuOccupancyAvailableDynamicSMemPerBlock,
     (size_t* bytes, const void* kernel, int blocks, int block_size)) {
  return CU(cuOccupancyAvailableDynamicSMemPerBlock)(bytes, function_for(kernel), blocks,
                                                     block_size);
}

CALL(cudaOccupancyMaxPotentialClusterSize, context, cuOccupancyMaxPotentialClusterSize,
     (int* size, const void* kernel, const cudaLaunchConfig_t* config)) {
  const CUlaunchConfig same = for_driver(at(config));
  return CU(cuOccupancyMaxPotentialClusterSize)(size, function_for(kernel), &same);
}

CALL(cudaOccupancyMaxActiveClusters, context, cuOccupancyMaxActiveClusters,
     (int* count, const void* kernel, const cudaLaunchConfig_t* config)) {
  const CUlaunchConfig same = for_driver(at(config));
  return CU(cuOccupancyMaxActiveClusters)(count, function_for(kernel), &same);
}

#if CUDART_VERSION < 13000
CALL(cudaLaunchCooperativeKernelMultiDevice, context, cuLaunchCooperativeKernelMultiDevice,
     (cudaLaunchParams * launches, unsigned count, unsigned flags)) {
  require(launches != nullptr && count != 0 && count <= static_cast<unsigned>(device_count()));
  std::vector<CUDA_LAUNCH_PARAMS> same;
  for (const cudaLaunchParams* each = launches; each != launches + count; ++each) {
    CUcontext context = nullptr;
    check(CU(cuStreamGetCtx)(each->stream, &context));
    const load::context_scope scope(system::driver::ready(), context);
    const dim3& grid = each->gridDim;
    const dim3& block = each->blockDim;
    same.push_back({function_for(each->func), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                    clamped(each->sharedMem), each->stream, each->args});
  }
  return CU(cuLaunchCooperativeKernelMultiDevice)(same.data(), count, flags);
}

/// Every GPU that CUDA 12 serves has doubles, so there is nothing to convert.
static cudaError_t keep_double(double* /*value*/) { return cudaSuccess; }
DELEGATE(cudaSetDoubleForDevice, 1, context, , keep_double)
DELEGATE(cudaSetDoubleForHost, 1, context, , keep_double)
#endif

}  // namespace cudacompat::runtime
