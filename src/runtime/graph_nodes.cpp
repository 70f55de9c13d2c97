// The nodes of a graph.
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "runtime/copy_shapes.hpp"
#include "runtime/execution.hpp"
#include "runtime/graph_edges.hpp"
#include "runtime/kernels.hpp"

namespace cudacompat::runtime {
namespace {

using node = cudaGraphNode_t;

template <class Parameters>
CUDA_KERNEL_NODE_PARAMS_v1 kernel_node(const Parameters& kernel) {
  const dim3& grid = kernel.gridDim;
  const dim3& block = kernel.blockDim;
  return {function_for(kernel.func),
          grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          kernel.sharedMemBytes,
          kernel.kernelParams,
          kernel.extra};
}

/// Each describes the copy of a node from the last arguments of a call.
CUDA_MEMCPY3D of_box(const cudaMemcpy3DParms* copy) { return box_copy(at(copy)); }

CUDA_MEMCPY3D to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                        cudaMemcpyKind kind) {
  return row_copy(symbol_target(symbol, size, offset, kind), from, size, kind);
}

CUDA_MEMCPY3D from_symbol(void* to, const void* symbol, size_t size, size_t offset,
                          cudaMemcpyKind kind) {
  return row_copy(to, symbol_source(symbol, size, offset, kind), size, kind);
}

template <auto Describe, class... Copy>
cudaError_t add_copy(node* made, cudaGraph_t graph, const node* after, size_t count, Copy... copy) {
  const CUDA_MEMCPY3D described = Describe(copy...);
  return CU(cuGraphAddMemcpyNode)(made, graph, after, count, &described, live_context());
}

template <auto Describe, class... Copy>
cudaError_t set_copy(node changed, Copy... copy) {
  const CUDA_MEMCPY3D described = Describe(copy...);
  return CU(cuGraphMemcpyNodeSetParams)(changed, &described);
}

template <auto Describe, class... Copy>
cudaError_t set_running_copy(cudaGraphExec_t running, node changed, Copy... copy) {
  const CUDA_MEMCPY3D described = Describe(copy...);
  return CU(cuGraphExecMemcpyNodeSetParams)(running, changed, &described, live_context());
}

CUgraphNodeParams any_node(const cudaGraphNodeParams& given) {
  auto same = as<CUgraphNodeParams>(given);
  if (given.type == cudaGraphNodeTypeKernel) {
    const CUDA_KERNEL_NODE_PARAMS_v1 kernel = kernel_node(given.kernel);
    same.kernel = {};
    std::memcpy(&same.kernel, &kernel, sizeof kernel);
  } else if (given.type == cudaGraphNodeTypeMemcpy) {
    std::memset(same.reserved1, 0, sizeof same.reserved1);
    same.memcpy = {given.memcpy.flags, 0, live_context(), box_copy(given.memcpy.copyParams)};
  } else if (given.type == cudaGraphNodeTypeMemset) {
    same.memset.ctx = live_context();
  } else if (given.type == cudaGraphNodeTypeConditional) {
    same.conditional.ctx = live_context();
  }
  return same;
}

/// Before 12.2, each type of node has a call of its own, whose parameters the later ones extend.
cudaError_t add_typed_node(node* made, cudaGraph_t graph, const node* after, size_t count,
                           CUgraphNodeParams& given) {
  const auto add = [&](const auto& call, auto... more) {
    return call(made, graph, after, count, more...);
  };
  void* const parameters = given.reserved1;
  switch (given.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return add(CU_AS(cuGraphAddKernelNode, PFN_cuGraphAddKernelNode_v10000), parameters);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return add(CU(cuGraphAddMemcpyNode), &given.memcpy.copyParams, given.memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return add(CU(cuGraphAddMemsetNode), parameters, given.memset.ctx);
    case CU_GRAPH_NODE_TYPE_HOST: return add(CU(cuGraphAddHostNode), parameters);
    case CU_GRAPH_NODE_TYPE_EMPTY: return add(CU(cuGraphAddEmptyNode));
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return add(CU(cuGraphAddEventWaitNode), given.eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return add(CU(cuGraphAddEventRecordNode), given.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
      return add(CU(cuGraphAddExternalSemaphoresSignalNode), parameters);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return add(CU(cuGraphAddExternalSemaphoresWaitNode), parameters);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return add(CU(cuGraphAddMemAllocNode), parameters);
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return add(CU(cuGraphAddMemFreeNode), given.free.dptr);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      if (given.graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE)
        return add(CU(cuGraphAddChildGraphNode), given.graph.graph);
      [[fallthrough]];
    default: throw missing_entry_point{"cuGraphAddNode_v2"};
  }
}

cudaError_t add_node(node* made, cudaGraph_t graph, const node* after,
                     const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* given) {
  CUgraphNodeParams same = any_node(at(given));
  const auto& current = CU(cuGraphAddNode_v2);
  check(current || !are_plain(edges, count) ? current(made, graph, after, edges, count, &same)
                                            : add_typed_node(made, graph, after, count, same));
  if (given->type == cudaGraphNodeTypeMemAlloc) given->alloc.dptr = as<void*>(same.alloc.dptr);
  if (given->type == cudaGraphNodeTypeConditional)
    given->conditional.phGraph_out = same.conditional.phGraph_out;
  return cudaSuccess;
}

}  // namespace

#if CUDART_VERSION >= 13000
DELEGATE(cudaGraphAddNode, 6, context, cuGraphCreate, add_node)
#else
DELEGATE(cudaGraphAddNode_v2, 6, context, cuGraphCreate, add_node)
CALL(cudaGraphAddNode, context, cuGraphCreate,
     (node * made, cudaGraph_t graph, const node* after, size_t count,
      cudaGraphNodeParams* given)) {
  return add_node(made, graph, after, nullptr, count, given);
}
#endif

CALL(cudaGraphNodeSetParams, context, cuGraphNodeSetParams,
     (node changed, cudaGraphNodeParams* given)) {
  CUgraphNodeParams same = any_node(at(given));
  return CU(cuGraphNodeSetParams)(changed, &same);
}

CALL(cudaGraphExecNodeSetParams, context, cuGraphExecNodeSetParams,
     (cudaGraphExec_t running, node changed, cudaGraphNodeParams* given)) {
  CUgraphNodeParams same = any_node(at(given));
  return CU(cuGraphExecNodeSetParams)(running, changed, &same);
}

CALL(cudaGraphAddKernelNode, context, cuGraphAddKernelNode,
     (node * made, cudaGraph_t graph, const node* after, size_t count,
      const cudaKernelNodeParams* given)) {
  const CUDA_KERNEL_NODE_PARAMS_v1 same = kernel_node(at(given));
  return CU_AS(cuGraphAddKernelNode, PFN_cuGraphAddKernelNode_v10000)(made, graph, after, count,
                                                                      &same);
}

CALL(cudaGraphKernelNodeSetParams, context, cuGraphKernelNodeSetParams,
     (node changed, const cudaKernelNodeParams* given)) {
  const CUDA_KERNEL_NODE_PARAMS_v1 same = kernel_node(at(given));
  return CU_AS(cuGraphKernelNodeSetParams, PFN_cuGraphKernelNodeSetParams_v10000)(changed, &same);
}

CALL(cudaGraphExecKernelNodeSetParams, context, cuGraphExecKernelNodeSetParams,
     (cudaGraphExec_t running, node changed, const cudaKernelNodeParams* given)) {
  const CUDA_KERNEL_NODE_PARAMS_v1 same = kernel_node(at(given));
  return CU_AS(cuGraphExecKernelNodeSetParams, PFN_cuGraphExecKernelNodeSetParams_v10010)(
      running, changed, &same);
}

CALL(cudaGraphKernelNodeGetParams, context, cuGraphKernelNodeGetParams,
     (node asked, cudaKernelNodeParams* parameters)) {
  cudaKernelNodeParams& result = at(parameters);
  CUDA_KERNEL_NODE_PARAMS_v1 found{};
  check(CU_AS(cuGraphKernelNodeGetParams, PFN_cuGraphKernelNodeGetParams_v10000)(asked, &found));
  const void* kernel = host_function_of(found.func);
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  result = as<cudaKernelNodeParams>(found);
  result.func = const_cast<void*>(kernel);
  return cudaSuccess;
}

FORWARD(cudaGraphKernelNodeCopyAttributes, 2, context, cuGraphKernelNodeCopyAttributes)
FORWARD(cudaGraphKernelNodeGetAttribute, 3, context, cuGraphKernelNodeGetAttribute)
FORWARD(cudaGraphKernelNodeSetAttribute, 3, context, cuGraphKernelNodeSetAttribute)

DELEGATE(cudaGraphAddMemcpyNode, 5, context, cuGraphAddMemcpyNode, add_copy<of_box>)
DELEGATE(cudaGraphAddMemcpyNode1D, 8, context, cuGraphAddMemcpyNode, add_copy<row_copy>)
DELEGATE(cudaGraphAddMemcpyNodeToSymbol, 9, context, cuGraphAddMemcpyNode, add_copy<to_symbol>)
DELEGATE(cudaGraphAddMemcpyNodeFromSymbol, 9, context, cuGraphAddMemcpyNode, add_copy<from_symbol>)
DELEGATE(cudaGraphMemcpyNodeSetParams, 2, context, cuGraphMemcpyNodeSetParams, set_copy<of_box>)
DELEGATE(cudaGraphMemcpyNodeSetParams1D, 5, context, cuGraphMemcpyNodeSetParams, set_copy<row_copy>)
DELEGATE(cudaGraphMemcpyNodeSetParamsToSymbol, 6, context, cuGraphMemcpyNodeSetParams,
         set_copy<to_symbol>)
DELEGATE(cudaGraphMemcpyNodeSetParamsFromSymbol, 6, context, cuGraphMemcpyNodeSetParams,
         set_copy<from_symbol>)
DELEGATE(cudaGraphExecMemcpyNodeSetParams, 3, context, cuGraphExecMemcpyNodeSetParams,
         set_running_copy<of_box>)
DELEGATE(cudaGraphExecMemcpyNodeSetParams1D, 6, context, cuGraphExecMemcpyNodeSetParams,
         set_running_copy<row_copy>)
DELEGATE(cudaGraphExecMemcpyNodeSetParamsToSymbol, 7, context, cuGraphExecMemcpyNodeSetParams,
         set_running_copy<to_symbol>)
DELEGATE(cudaGraphExecMemcpyNodeSetParamsFromSymbol, 7, context, cuGraphExecMemcpyNodeSetParams,
         set_running_copy<from_symbol>)

CALL(cudaGraphMemcpyNodeGetParams, context, cuGraphMemcpyNodeGetParams,
     (node asked, cudaMemcpy3DParms* parameters)) {
  CUDA_MEMCPY3D found{};
  check(CU(cuGraphMemcpyNodeGetParams)(asked, &found));
  at(parameters) = box_copy_for_runtime(found);
  return cudaSuccess;
}

CALL(cudaGraphAddMemsetNode, context, cuGraphAddMemsetNode,
     (node * made, cudaGraph_t graph, const node* after, size_t count,
      const cudaMemsetParams* fill)) {
  return CU(cuGraphAddMemsetNode)(made, graph, after, count, fill, live_context());
}

CALL(cudaGraphExecMemsetNodeSetParams, context, cuGraphExecMemsetNodeSetParams,
     (cudaGraphExec_t running, node changed, const cudaMemsetParams* fill)) {
  return CU(cuGraphExecMemsetNodeSetParams)(running, changed, fill, live_context());
}

FORWARD(cudaGraphMemsetNodeGetParams, 2, context, cuGraphMemsetNodeGetParams)
FORWARD(cudaGraphMemsetNodeSetParams, 2, context, cuGraphMemsetNodeSetParams)
FORWARD(cudaGraphAddEmptyNode, 4, context, cuGraphAddEmptyNode)
FORWARD(cudaGraphAddHostNode, 5, context, cuGraphAddHostNode)
FORWARD(cudaGraphHostNodeGetParams, 2, context, cuGraphHostNodeGetParams)
FORWARD(cudaGraphHostNodeSetParams, 2, context, cuGraphHostNodeSetParams)
FORWARD(cudaGraphExecHostNodeSetParams, 3, context, cuGraphExecHostNodeSetParams)
FORWARD(cudaGraphAddChildGraphNode, 5, context, cuGraphAddChildGraphNode)
FORWARD(cudaGraphChildGraphNodeGetGraph, 2, context, cuGraphChildGraphNodeGetGraph)
FORWARD(cudaGraphExecChildGraphNodeSetParams, 3, context, cuGraphExecChildGraphNodeSetParams)
FORWARD(cudaGraphAddEventRecordNode, 5, context, cuGraphAddEventRecordNode)
FORWARD(cudaGraphEventRecordNodeGetEvent, 2, context, cuGraphEventRecordNodeGetEvent)
FORWARD(cudaGraphEventRecordNodeSetEvent, 2, context, cuGraphEventRecordNodeSetEvent)
FORWARD(cudaGraphExecEventRecordNodeSetEvent, 3, context, cuGraphExecEventRecordNodeSetEvent)
FORWARD(cudaGraphAddEventWaitNode, 5, context, cuGraphAddEventWaitNode)
FORWARD(cudaGraphEventWaitNodeGetEvent, 2, context, cuGraphEventWaitNodeGetEvent)
FORWARD(cudaGraphEventWaitNodeSetEvent, 2, context, cuGraphEventWaitNodeSetEvent)
FORWARD(cudaGraphExecEventWaitNodeSetEvent, 3, context, cuGraphExecEventWaitNodeSetEvent)
FORWARD(cudaGraphAddExternalSemaphoresSignalNode, 5, context,
        cuGraphAddExternalSemaphoresSignalNode)
FORWARD(cudaGraphExternalSemaphoresSignalNodeGetParams, 2, context,
        cuGraphExternalSemaphoresSignalNodeGetParams)
FORWARD(cudaGraphExternalSemaphoresSignalNodeSetParams, 2, context,
        cuGraphExternalSemaphoresSignalNodeSetParams)
FORWARD(cudaGraphExecExternalSemaphoresSignalNodeSetParams, 3, context,
        cuGraphExecExternalSemaphoresSignalNodeSetParams)
FORWARD(cudaGraphAddExternalSemaphoresWaitNode, 5, context, cuGraphAddExternalSemaphoresWaitNode)
FORWARD(cudaGraphExternalSemaphoresWaitNodeGetParams, 2, context,
        cuGraphExternalSemaphoresWaitNodeGetParams)
FORWARD(cudaGraphExternalSemaphoresWaitNodeSetParams, 2, context,
        cuGraphExternalSemaphoresWaitNodeSetParams)
FORWARD(cudaGraphExecExternalSemaphoresWaitNodeSetParams, 3, context,
        cuGraphExecExternalSemaphoresWaitNodeSetParams)
FORWARD(cudaGraphAddMemAllocNode, 5, context, cuGraphAddMemAllocNode)
FORWARD(cudaGraphMemAllocNodeGetParams, 2, context, cuGraphMemAllocNodeGetParams)
FORWARD(cudaGraphAddMemFreeNode, 5, context, cuGraphAddMemFreeNode)
FORWARD(cudaGraphMemFreeNodeGetParams, 2, context, cuGraphMemFreeNodeGetParams)

}  // namespace cudacompat::runtime
