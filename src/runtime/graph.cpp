// Graphs as wholes, and the objects that they own.
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"

namespace cudacompat::runtime {
namespace {

cudaError_t instantiate(cudaGraphExec_t* made, cudaGraph_t graph, unsigned long long flags) {
  const auto& current = CU(cuGraphInstantiateWithFlags);
  if (current || flags != 0) return current(made, graph, flags);
  using first_form = CUresult (*)(CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t);
  const auto& second = CU_AS(cuGraphInstantiate_v2, first_form);
  return (second ? second : CU_AS(cuGraphInstantiate, first_form))(made, graph, nullptr, nullptr,
                                                                   0);
}

cudaError_t instantiate_with(cudaStream_t default_stream, cudaGraphExec_t* made, cudaGraph_t graph,
                             cudaGraphInstantiateParams* given) {
  cudaGraphInstantiateParams parameters = at(given);
  const bool uploads = (parameters.flags & cudaGraphInstantiateFlagUpload) != 0;
  if (uploads && parameters.uploadStream == nullptr) parameters.uploadStream = default_stream;
  cudaError_t status = cudaSuccess;
  if (const auto& current = CU(cuGraphInstantiateWithParams)) {
    status = current(made, graph, &parameters);
  } else {
    status = instantiate(
        made, graph,
        parameters.flags & ~static_cast<unsigned long long>(cudaGraphInstantiateFlagUpload));
    // An upload only makes the first launch sooner.
    if (const auto& upload = CU(cuGraphUpload); status == cudaSuccess && uploads && upload)
      upload(*made, parameters.uploadStream);
    parameters.errNode_out = nullptr;
    parameters.result_out =
        status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  }
  given->errNode_out = parameters.errNode_out;
  given->result_out = parameters.result_out;
  return status;
}

}  // namespace

FORWARD(cudaGraphCreate, 2, context, cuGraphCreate)
FORWARD(cudaGraphClone, 2, context, cuGraphClone)
FORWARD(cudaGraphDestroy, 1, context, cuGraphDestroy)
FORWARD(cudaGraphDebugDotPrint, 3, context, cuGraphDebugDotPrint)
FORWARD(cudaGraphGetNodes, 3, context, cuGraphGetNodes)
FORWARD(cudaGraphGetRootNodes, 3, context, cuGraphGetRootNodes)
FORWARD(cudaGraphNodeFindInClone, 3, context, cuGraphNodeFindInClone)
FORWARD(cudaGraphNodeGetType, 2, context, cuGraphNodeGetType)
FORWARD(cudaGraphDestroyNode, 1, context, cuGraphDestroyNode)

DELEGATE(cudaGraphInstantiate, 3, context, cuGraphInstantiate, instantiate)
DELEGATE(cudaGraphInstantiateWithFlags, 3, context, cuGraphInstantiate, instantiate)
WITH_DEFAULT_STREAM(cudaGraphInstantiateWithParams, _ptsz, 3, context, cuGraphInstantiate,
                    instantiate_with)
STREAM_FORWARD(cudaGraphUpload, 2, cuGraphUpload)
STREAM_FORWARD(cudaGraphLaunch, 2, cuGraphLaunch)
FORWARD(cudaGraphExecGetFlags, 2, context, cuGraphExecGetFlags)
FORWARD(cudaGraphExecDestroy, 1, context, cuGraphExecDestroy)
FORWARD(cudaGraphNodeSetEnabled, 3, context, cuGraphNodeSetEnabled)
FORWARD(cudaGraphNodeGetEnabled, 3, context, cuGraphNodeGetEnabled)

CALL(cudaGraphExecUpdate, context, cuGraphExecUpdate,
     (cudaGraphExec_t running, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome)) {
  if (const auto& current = CU(cuGraphExecUpdate_v2)) return current(running, graph, outcome);
  at(outcome) = {};
  return CU_AS(cuGraphExecUpdate, PFN_cuGraphExecUpdate_v10020)(running, graph, &outcome->errorNode,
                                                                &outcome->result);
}

CALL(cudaGraphConditionalHandleCreate, context, cuGraphConditionalHandleCreate,
     (cudaGraphConditionalHandle * handle, cudaGraph_t graph, unsigned first_value,
      unsigned flags)) {
  return CU(cuGraphConditionalHandleCreate)(handle, graph, live_context(), first_value, flags);
}

FORWARD(cudaDeviceGraphMemTrim, 1, context, cuDeviceGraphMemTrim)
FORWARD(cudaDeviceGetGraphMemAttribute, 3, context, cuDeviceGetGraphMemAttribute)
FORWARD(cudaDeviceSetGraphMemAttribute, 3, context, cuDeviceSetGraphMemAttribute)

FORWARD(cudaUserObjectCreate, 5, context, cuUserObjectCreate)
FORWARD(cudaUserObjectRetain, 2, context, cuUserObjectRetain)
FORWARD(cudaUserObjectRelease, 2, context, cuUserObjectRelease)
FORWARD(cudaGraphRetainUserObject, 4, context, cuGraphRetainUserObject)
FORWARD(cudaGraphReleaseUserObject, 3, context, cuGraphReleaseUserObject)

}  // namespace cudacompat::runtime
