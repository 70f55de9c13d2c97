// Streams, their capture, and events.
#include "device/context.hpp"
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "runtime/graph_edges.hpp"

namespace cudacompat::runtime {
namespace {

cudaError_t elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto& current = CU(cuEventElapsedTime_v2);
  return (current ? current : CU_FIRST(cuEventElapsedTime))(&at(milliseconds), start, end);
}

cudaError_t capture_info_without_edges(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                       unsigned long long* id, cudaGraph_t* graph,
                                       const cudaGraphNode_t** nodes, size_t* count) {
  return CU_AS(cuStreamGetCaptureInfo_v2, PFN_cuStreamGetCaptureInfo_v11030)(stream, status, id,
                                                                             graph, nodes, count);
}

cudaError_t capture_info(cudaStream_t stream, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                         const cudaGraphEdgeData** edges, size_t* count) {
  if (const auto& with_edges = CU(cuStreamGetCaptureInfo_v3))
    return with_edges(stream, status, id, graph, nodes, edges, count);
  size_t found = 0;
  check(capture_info_without_edges(stream, status, id, graph, nodes, &found));
  if (count != nullptr) *count = found;
  if (edges != nullptr) *edges = plain_edges(found);
  return cudaSuccess;
}

cudaError_t update_capture_without_edges(cudaStream_t stream, cudaGraphNode_t* nodes, size_t count,
                                         unsigned flags) {
  return CU_AS(cuStreamUpdateCaptureDependencies, PFN_cuStreamUpdateCaptureDependencies_v11030)(
      stream, nodes, count, flags);
}

cudaError_t update_capture(cudaStream_t stream, cudaGraphNode_t* nodes,
                           const cudaGraphEdgeData* edges, size_t count, unsigned flags) {
  return are_plain(edges, count)
             ? update_capture_without_edges(stream, nodes, count, flags)
             : CU(cuStreamUpdateCaptureDependencies_v2)(stream, nodes, edges, count, flags);
}

}  // namespace

CALL(cudaStreamCreate, context, cuStreamCreate, (cudaStream_t * stream)) {
  return CU(cuStreamCreate)(stream, cudaStreamDefault);
}
FORWARD(cudaStreamCreateWithFlags, 2, context, cuStreamCreate)
FORWARD(cudaStreamCreateWithPriority, 3, context, cuStreamCreateWithPriority)
FORWARD(cudaStreamDestroy, 1, context, cuStreamDestroy_v2)
STREAM_FORWARD(cudaStreamGetPriority, 2, cuStreamGetPriority)
STREAM_FORWARD(cudaStreamGetFlags, 2, cuStreamGetFlags)
STREAM_FORWARD(cudaStreamGetId, 2, cuStreamGetId)
STREAM_FORWARD(cudaStreamCopyAttributes, 2, cuStreamCopyAttributes)
STREAM_FORWARD(cudaStreamGetAttribute, 3, cuStreamGetAttribute)
STREAM_FORWARD(cudaStreamSetAttribute, 3, cuStreamSetAttribute)
STREAM_FORWARD(cudaStreamWaitEvent, 3, cuStreamWaitEvent)
STREAM_FORWARD(cudaStreamAddCallback, 4, cuStreamAddCallback)
STREAM_FORWARD(cudaStreamSynchronize, 1, cuStreamSynchronize)
STREAM_FORWARD(cudaStreamQuery, 1, cuStreamQuery)
STREAM_FORWARD(cudaStreamAttachMemAsync, 4, cuStreamAttachMemAsync)

STREAM_CALL(cudaStreamGetDevice, cuStreamGetCtx, (cudaStream_t stream, int* device)) {
  if (const auto& device_of = CU(cuStreamGetDevice)) return device_of(stream, device);
  CUcontext context = nullptr;
  check(CU(cuStreamGetCtx)(stream, &context));
  const load::context_scope scope(system::driver::ready(), context);
  return CU(cuCtxGetDevice)(device);
}

STREAM_FORWARD(cudaStreamBeginCapture, 2, cuStreamBeginCapture_v2)
STREAM_FORWARD(cudaStreamBeginCaptureToGraph, 6, cuStreamBeginCaptureToGraph)
STREAM_FORWARD(cudaStreamEndCapture, 2, cuStreamEndCapture)
FORWARD(cudaThreadExchangeStreamCaptureMode, 1, context, cuThreadExchangeStreamCaptureMode)

STREAM_CALL(cudaStreamIsCapturing, , (cudaStream_t stream, cudaStreamCaptureStatus* status)) {
  if (const auto& ask = CU(cuStreamIsCapturing)) return ask(stream, status);
  at(status) = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

#if CUDART_VERSION >= 13000
STREAM_DELEGATE(cudaStreamGetCaptureInfo, 7, cuStreamGetCaptureInfo_v2, capture_info)
STREAM_DELEGATE(cudaStreamUpdateCaptureDependencies, 5, cuStreamUpdateCaptureDependencies,
                update_capture)
#else
STREAM_DELEGATE(cudaStreamGetCaptureInfo_v2, 6, cuStreamGetCaptureInfo_v2,
                capture_info_without_edges)
STREAM_DELEGATE(cudaStreamGetCaptureInfo_v3, 7, cuStreamGetCaptureInfo_v2, capture_info)
STREAM_DELEGATE(cudaStreamUpdateCaptureDependencies, 4, cuStreamUpdateCaptureDependencies,
                update_capture_without_edges)
STREAM_DELEGATE(cudaStreamUpdateCaptureDependencies_v2, 5, cuStreamUpdateCaptureDependencies,
                update_capture)
DELEGATE(cudaEventElapsedTime_v2, 3, context, cuEventElapsedTime, elapsed_time)
#endif

CALL(cudaEventCreate, context, cuEventCreate, (cudaEvent_t * event)) {
  return CU(cuEventCreate)(event, cudaEventDefault);
}
FORWARD(cudaEventCreateWithFlags, 2, context, cuEventCreate)
FORWARD(cudaEventDestroy, 1, context, cuEventDestroy_v2)
STREAM_FORWARD(cudaEventRecord, 2, cuEventRecord)
FORWARD(cudaEventQuery, 1, context, cuEventQuery)
FORWARD(cudaEventSynchronize, 1, context, cuEventSynchronize)
DELEGATE(cudaEventElapsedTime, 3, context, cuEventElapsedTime, elapsed_time)
FORWARD(cudaIpcGetEventHandle, 2, context, cuIpcGetEventHandle)
FORWARD(cudaIpcOpenEventHandle, 2, context, cuIpcOpenEventHandle)

STREAM_CALL(cudaEventRecordWithFlags, cuEventRecord,
            (cudaEvent_t event, cudaStream_t stream, unsigned flags)) {
  return flags == cudaEventRecordDefault ? CU(cuEventRecord)(event, stream)
                                         : CU(cuEventRecordWithFlags)(event, stream, flags);
}

}  // namespace cudacompat::runtime
