#include "say.cuh"

using node = cudaGraphNode_t;

// In a source that nvcc compiles, the toolkit's headers never choose this form.
extern "C" cudaError_t cudaGraphLaunch_ptsz(cudaGraphExec_t, cudaStream_t);

__device__ int in_graph[2];

namespace {

struct own_graph {
  own_graph() { SAY(cudaGraphCreate(&graph, 0)); }

  void start() { SAY(cudaGraphInstantiateWithFlags(&running, graph, 0)); }
  void run() {
    SAY(cudaGraphLaunch(running, nullptr));
    SAY(cudaDeviceSynchronize());
  }

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t running = nullptr;
};

void count_up(void* counter) { ++*static_cast<int*>(counter); }

}  // namespace

CHAPTER(graph_structure) {
  own_graph made;
  cudaGraph_t graph = made.graph;
  node nodes[3] = {};
  node found[3] = {};
  cudaGraphEdgeData edges[3] = {};
  size_t count = 0;
  for (node& each : nodes) SAY(cudaGraphAddEmptyNode(&each, graph, nullptr, 0));
  SAY(LATER(cudaGraphAddDependencies, _v2)(graph, nodes, nodes + 1, edges, 2));
  SAY(LATER(cudaGraphAddDependencies, _v2)(graph, nodes, nodes + 1, nullptr, 1));
  SAY(cudaGraphGetNodes(graph, nullptr, &count));
  SHOW(count);
  SAY(LATER(cudaGraphGetEdges, _v2)(graph, found, found, edges, &count));
  SHOW(count);
  SAY(LATER(cudaGraphNodeGetDependencies, _v2)(nodes[1], found, edges, &count));
  SHOW(count, found[0] == nodes[0]);
  SAY(LATER(cudaGraphNodeGetDependentNodes, _v2)(nodes[1], found, nullptr, &count));
  SHOW(count, found[0] == nodes[2]);
  SAY(LATER(cudaGraphRemoveDependencies, _v2)(graph, nodes, nodes + 1, nullptr, 1));
#if CUDART_VERSION < 13000
  SAY(cudaGraphAddDependencies(graph, nodes, nodes + 1, 1));
  SAY(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
  SAY(cudaGraphNodeGetDependencies(nodes[1], nullptr, &count));
  SAY(cudaGraphNodeGetDependentNodes(nodes[1], nullptr, &count));
  SAY(cudaGraphRemoveDependencies(graph, nodes, nodes + 1, 1));
#endif
  SAY(cudaGraphGetRootNodes(graph, nullptr, &count));
  cudaGraph_t clone = nullptr;
  cudaGraphNodeType type{};
  SAY(cudaGraphClone(&clone, graph));
  SAY(cudaGraphNodeFindInClone(found, nodes[2], clone));
  SAY(cudaGraphNodeGetType(found[0], &type));
  SAY(cudaGraphDestroyNode(found[0]));
  SHOW(count, type);
  SAY(cudaGraphDebugDotPrint(graph, "/dev/null", 0));
  cudaGraphInstantiateParams wanted{cudaGraphInstantiateFlagUpload};
  SAY(cudaGraphInstantiateWithParams(&made.running, graph, &wanted));
  SAY(cudaGraphUpload(made.running, nullptr));
  cudaGraphExecUpdateResultInfo outcome{};
  SAY(cudaGraphExecUpdate(made.running, graph, &outcome));
  SAY(cudaGraphExecUpdate(made.running, clone, &outcome));
  SHOW(wanted.result_out, outcome.result);
  SAY(cudaGraphExecDestroy(made.running));

  static int ended = 0;
  cudaUserObject_t object = nullptr;
  SAY(cudaUserObjectCreate(&object, &ended, count_up, 1, cudaUserObjectNoDestructorSync));
  SAY(cudaUserObjectRetain(object));
  SAY(cudaGraphRetainUserObject(clone, object, 1, cudaGraphUserObjectMove));
  SAY(cudaGraphReleaseUserObject(clone, object));
  SAY(cudaUserObjectRelease(object));
  SAY(cudaGraphDestroy(clone));
  SAY(cudaGraphDestroy(nullptr));
}

CHAPTER(graph_work) {
  own_graph made;
  int* total = zeroed();
  int amount = 2;
  int calls[2] = {};
  void* arguments[] = {&total, &amount};
  node fill, kernel, second, host;
  cudaMemsetParams filling{total, 0, 7, 4, 1, 1};
  cudaKernelNodeParams launch{reinterpret_cast<void*>(add), 2, 3, 0, arguments};
  cudaHostNodeParams call{count_up, calls};
  SAY(cudaGraphAddMemsetNode(&fill, made.graph, nullptr, 0, &filling));
  SAY(cudaGraphAddKernelNode(&kernel, made.graph, &fill, 1, nullptr));
  SAY(cudaGraphAddKernelNode(&kernel, made.graph, &fill, 1, &launch));
  SAY(cudaGraphAddKernelNode(&second, made.graph, &kernel, 1, &launch));
  SAY(cudaGraphAddHostNode(&host, made.graph, &second, 1, &call));
  launch = {};
  SAY(cudaGraphKernelNodeGetParams(fill, &launch));
  SAY(cudaGraphKernelNodeGetParams(kernel, &launch));
  SAY(cudaGraphMemsetNodeGetParams(fill, &filling));
  SAY(cudaGraphHostNodeGetParams(host, &call));
  SHOW(launch.func == add, launch.gridDim.x, launch.blockDim.x,
       *static_cast<int*>(launch.kernelParams[1]), filling.value);
  launch.kernelParams = arguments;
  launch.gridDim = 5;
  filling.value = 100;
  cudaKernelNodeAttrValue value{};
  value.cooperative = 1;
  SAY(cudaGraphKernelNodeSetParams(second, &launch));
  SAY(cudaGraphKernelNodeSetAttribute(second, cudaKernelNodeAttributeCooperative, &value));
  SAY(cudaGraphKernelNodeCopyAttributes(kernel, second));
  SAY(cudaGraphKernelNodeGetAttribute(kernel, cudaKernelNodeAttributeCooperative, &value));
  SAY(cudaGraphMemsetNodeSetParams(fill, &filling));
  SAY(cudaGraphHostNodeSetParams(host, &call));
  made.start();
  made.run();
  SHOW(value_at(total), value.cooperative);
  amount = 3;
  filling.value = 1000;
  call.userData = calls + 1;
  SAY(cudaGraphExecKernelNodeSetParams(made.running, kernel, &launch));
  SAY(cudaGraphExecMemsetNodeSetParams(made.running, fill, &filling));
  SAY(cudaGraphExecHostNodeSetParams(made.running, host, &call));
  made.run();
  SHOW(value_at(total), calls[0], calls[1]);

  own_graph outer;
  node child, record, wait;
  cudaGraph_t inner = nullptr;
  cudaEvent_t event = new_event();
  SAY(cudaGraphAddChildGraphNode(&child, outer.graph, nullptr, 0, made.graph));
  SAY(cudaGraphChildGraphNodeGetGraph(child, &inner));
  SAY(cudaGraphAddEventRecordNode(&record, outer.graph, &child, 1, event));
  SAY(cudaGraphAddEventWaitNode(&wait, outer.graph, &record, 1, event));
  SAY(cudaGraphEventRecordNodeGetEvent(record, &event));
  SAY(cudaGraphEventWaitNodeGetEvent(wait, &event));
  SAY(cudaGraphEventRecordNodeSetEvent(record, event));
  SAY(cudaGraphEventWaitNodeSetEvent(wait, event));
  outer.start();
  SAY(cudaGraphExecChildGraphNodeSetParams(outer.running, child, made.graph));
  SAY(cudaGraphExecEventRecordNodeSetEvent(outer.running, record, event));
  SAY(cudaGraphExecEventWaitNodeSetEvent(outer.running, wait, event));
  outer.run();
  SAY(cudaGraphLaunch_ptsz(outer.running, nullptr));
  SHOW(value_at(total));
}

static void describe_copy(node asked) {
  cudaMemcpy3DParms it{};
  SAY(cudaGraphMemcpyNodeGetParams(asked, &it));
  SHOW(it.kind, it.extent.width, it.extent.height, it.extent.depth, it.srcPos.x, it.dstPos.x,
       it.dstArray != nullptr);
  SHOW(it.srcPtr.pitch, it.srcPtr.xsize, it.srcPtr.ysize, it.dstPtr.pitch, it.dstPtr.ysize);
  CUDA_MEMCPY3D raw{};
  cuGraphMemcpyNodeGetParams(asked, &raw);
  SHOW(raw.srcXInBytes, raw.srcY, raw.srcZ, raw.srcMemoryType, raw.srcPitch, raw.srcHeight,
       raw.WidthInBytes, raw.Height);
  SHOW(raw.dstXInBytes, raw.dstY, raw.dstZ, raw.dstMemoryType, raw.dstPitch, raw.dstHeight);
}

CHAPTER(graph_copies) {
  own_graph made;
  int* host = nullptr;
  cudaMallocHost(&host, 64 * sizeof(int));
  for (int i = 0; i < 64; ++i) host[i] = i;
  int* device = zeroed(4);
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>();
  cudaMallocArray(&array, &ints, 8, 8);
  node box, row, to, from;
  constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
  constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;
  cudaMemcpy3DParms copy{nullptr, {4, 0, 0}, {host, 32, 8, 8}, array, {2, 1, 0}, {}, {3, 2, 1}, up};
  SAY(cudaGraphAddMemcpyNode(&box, made.graph, nullptr, 0, &copy));
  SAY(cudaGraphAddMemcpyNode1D(&row, made.graph, &box, 1, device, host, 0, up));
  SAY(cudaGraphAddMemcpyNode1D(&row, made.graph, &box, 1, device, host + 1, 8, up));
  SAY(cudaGraphAddMemcpyNodeToSymbol(&to, made.graph, &row, 1, in_graph, device, 8, 4,
                                     cudaMemcpyDeviceToDevice));
  SAY(cudaGraphAddMemcpyNodeToSymbol(&to, made.graph, &row, 1, in_graph, device, 4, 4,
                                     cudaMemcpyDeviceToDevice));
  SAY(cudaGraphAddMemcpyNodeFromSymbol(&from, made.graph, &to, 1, host + 60, in_graph, 4, 4, down));
  own_graph unused;
  node back;
  const cudaMemcpy3DParms reverse{array,     {1, 2, 0},        {},        nullptr,
                                  {4, 1, 1}, {host, 32, 8, 4}, {3, 2, 1}, down};
  SAY(cudaGraphAddMemcpyNode(&back, unused.graph, nullptr, 0, &reverse));
  describe_copy(back);
  describe_copy(box);
  describe_copy(row);
  describe_copy(to);
  SAY(cudaGraphMemcpyNodeSetParams(box, &copy));
  SAY(cudaGraphMemcpyNodeSetParams1D(row, device, host + 5, 8, up));
  SAY(cudaGraphMemcpyNodeSetParamsToSymbol(to, in_graph, device + 1, 4, 0,
                                           cudaMemcpyDeviceToDevice));
  SAY(cudaGraphMemcpyNodeSetParamsFromSymbol(from, host + 61, in_graph, 4, 0, down));
  made.start();
  made.run();
  SAY(cudaGraphExecMemcpyNodeSetParams(made.running, box, &copy));
  SAY(cudaGraphExecMemcpyNodeSetParams1D(made.running, row, device, host + 9, 8, up));
  SAY(cudaGraphExecMemcpyNodeSetParamsToSymbol(made.running, to, in_graph, device, 4, 4,
                                               cudaMemcpyDeviceToDevice));
  SAY(cudaGraphExecMemcpyNodeSetParamsFromSymbol(made.running, from, host + 62, in_graph, 4, 4,
                                                 down));
  made.run();
  SHOW(host[60], host[61], host[62]);
}

CHAPTER(graph_memory) {
  own_graph made;
  node allocate, release;
  cudaMemAllocNodeParams wanted{
      {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, first_gpu}, nullptr, 0, 4096};
  void* freed = nullptr;
  size_t reserved = 0;
  SAY(cudaGraphAddMemAllocNode(&allocate, made.graph, nullptr, 0, &wanted));
  SAY(cudaGraphAddMemFreeNode(&release, made.graph, &allocate, 1, wanted.dptr));
  SAY(cudaGraphMemAllocNodeGetParams(allocate, &wanted));
  SAY(cudaGraphMemFreeNodeGetParams(release, &freed));
  made.start();
  made.run();
  SAY(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
  SHOW(wanted.bytesize, freed == wanted.dptr, reserved);
  reserved = 0;
  SAY(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &reserved));
  SAY(cudaDeviceGraphMemTrim(0));
}

CHAPTER(graph_any_node) {
  own_graph made;
  own_graph empty;
  node last = nullptr;
  int* host = nullptr;
  cudaMallocHost(&host, sizeof(int));
  const auto append = [&](cudaGraphNodeType type, auto describe) {
    cudaGraphNodeParams it{type};
    describe(it);
    const node before = last;
    SHOW(type,
         LATER(cudaGraphAddNode, _v2)(&last, made.graph, &before, nullptr, before != nullptr, &it));
  };
  cudaGraphNodeParams allocation{cudaGraphNodeTypeMemAlloc};
  allocation.alloc = {
      {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, first_gpu}, nullptr, 0, 4};
  SAY(LATER(cudaGraphAddNode, _v2)(&last, made.graph, nullptr, nullptr, 0, &allocation));
  void* total = allocation.alloc.dptr;
  int amount = 2;
  void* arguments[] = {&total, &amount};
  const cudaEvent_t event = new_event();
  append(cudaGraphNodeTypeMemset, [&](auto& it) { it.memset = {total, 0, 7, 4, 1, 1}; });
  append(cudaGraphNodeTypeKernel,
         [&](auto& it) { it.kernel = {reinterpret_cast<void*>(add), 2, 3, 0, arguments}; });
  append(cudaGraphNodeTypeMemcpy, [&](auto& it) {
    it.memcpy.copyParams = {nullptr,         {},        {total, 4, 4, 1},      nullptr, {},
                            {host, 4, 4, 1}, {4, 1, 1}, cudaMemcpyDeviceToHost};
  });
  append(cudaGraphNodeTypeHost, [&](auto& it) { it.host = {count_up, host}; });
  append(cudaGraphNodeTypeEmpty, [](auto&) {});
  append(cudaGraphNodeTypeGraph, [&](auto& it) { it.graph.graph = empty.graph; });
  append(cudaGraphNodeTypeEventRecord, [&](auto& it) { it.eventRecord.event = event; });
  append(cudaGraphNodeTypeWaitEvent, [&](auto& it) { it.eventWait.event = event; });
  append(cudaGraphNodeTypeMemFree, [&](auto& it) { it.free.dptr = total; });
#if CUDART_VERSION < 13000
  cudaGraphNodeParams nothing{cudaGraphNodeTypeEmpty};
  SAY(cudaGraphAddNode(&last, made.graph, nullptr, 0, &nothing));
#endif
  made.start();
  made.run();
  SHOW(*host);
}

CHAPTER(recent_graph_calls) {
  own_graph made;
  const cudaStream_t stream = new_stream();
  int* total = zeroed();
  int amount = 2;
  void* arguments[] = {&total, &amount};
  node condition, kernel;
  cudaGraphNodeParams branch{cudaGraphNodeTypeConditional};
  SAY(cudaGraphConditionalHandleCreate(&branch.conditional.handle, made.graph, 1,
                                       cudaGraphCondAssignDefault));
  branch.conditional.size = 1;
  SAY(LATER(cudaGraphAddNode, _v2)(&condition, made.graph, nullptr, nullptr, 0, &branch));
  cudaGraph_t body = branch.conditional.phGraph_out[0];
  SAY(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                    cudaStreamCaptureModeRelaxed));
  LAUNCH(add<<<1, 1, 0, stream>>>(total, 100));
  SAY(cudaStreamEndCapture(stream, &body));
  cudaGraphNodeParams launch{cudaGraphNodeTypeKernel};
  launch.kernel = {reinterpret_cast<void*>(add), 1, 1, 0, arguments};
  SAY(LATER(cudaGraphAddNode, _v2)(&kernel, made.graph, &condition, nullptr, 1, &launch));
  amount = 3;
  SAY(cudaGraphNodeSetParams(kernel, &launch));
  made.start();
  made.run();
  amount = 10;
  SAY(cudaGraphExecNodeSetParams(made.running, kernel, &launch));
  made.run();
  unsigned is_enabled = 1;
  unsigned long long flags = 1;
  SAY(cudaGraphNodeSetEnabled(made.running, kernel, 0));
  SAY(cudaGraphNodeGetEnabled(made.running, kernel, &is_enabled));
  SAY(cudaGraphExecGetFlags(made.running, &flags));
  made.run();
  SHOW(value_at(total), is_enabled, flags);
}
