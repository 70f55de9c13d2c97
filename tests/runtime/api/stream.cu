#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "say.cuh"

__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) {
  }
}

CHAPTER(streams) {
  cudaStream_t stream = nullptr;
  cudaStream_t urgent = nullptr;
  int number = -1;
  unsigned flags = 0;
  SAY(cudaStreamCreate(nullptr));
  SAY(cudaStreamCreateWithFlags(&stream, 77));
  SAY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  SAY(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, -100));
  SAY(cudaStreamGetPriority(urgent, &number));
  SAY(cudaStreamGetFlags(stream, &flags));
  SHOW(number, flags);
  SAY(cudaStreamGetDevice(stream, &number));
  SAY(cudaStreamGetDevice(nullptr, &number));
  cudaStreamAttrValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  SAY(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  SAY(cudaStreamCopyAttributes(urgent, stream));
  value = {};
  SAY(cudaStreamGetAttribute(urgent, cudaStreamAttributeSynchronizationPolicy, &value));
  SHOW(number, value.syncPolicy);
  SAY(cudaStreamAddCallback(
      stream,
      [](cudaStream_t, cudaError_t status, void* out) { *static_cast<int*>(out) = 40 + status; },
      &number, 0));
  SAY(cudaLaunchHostFunc(stream, [](void* out) { ++*static_cast<int*>(out); }, &number));
  SAY(cudaStreamSynchronize(stream));
  SHOW(number);
  SAY(cudaStreamDestroy(stream));
  SAY(cudaStreamDestroy(nullptr));
}

CHAPTER(recent_stream_calls) {
  unsigned long long own = 0;
  unsigned long long legacy = 0;
  SAY(cudaStreamGetId(nullptr, &own));
  SAY(cudaStreamGetId(cudaStreamLegacy, &legacy));
  SHOW(own == legacy);
}

CHAPTER(events) {
  int* flag = nullptr;
  float milliseconds = 0;
  cudaEvent_t untimed = nullptr;
  const cudaEvent_t first = new_event();
  const cudaEvent_t last = new_event();
  SAY(cudaMallocHost(&flag, sizeof *flag));
  SAY(cudaEventCreateWithFlags(&untimed, 77));
  SAY(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SAY(cudaEventElapsedTime(&milliseconds, first, last));
  SAY(cudaEventRecord(nullptr));
  *flag = 0;
  SAY(cudaEventRecord(first));
  LAUNCH(wait_for<<<1, 1>>>(flag));
  SAY(cudaEventRecordWithFlags(last, nullptr, cudaEventRecordDefault));
  SAY(cudaEventRecord(untimed));
  SAY(cudaEventQuery(last));
  SAY(cudaStreamQuery(nullptr));
  SAY(cudaEventElapsedTime(&milliseconds, first, last));
  // Tells which default stream the launch went to.
  std::thread([] { SAY(cudaStreamQuery(nullptr)); }).join();
  SAY(cudaStreamWaitEvent(new_stream(), last));
  *flag = 1;
  SAY(cudaEventSynchronize(untimed));
  SAY(LATER(cudaEventElapsedTime, _v2)(&milliseconds, first, last));
  SHOW(milliseconds > 0);
  SAY(cudaEventElapsedTime(&milliseconds, first, untimed));
  SAY(cudaEventElapsedTime(nullptr, first, last));
  SAY(cudaEventRecordWithFlags(last, nullptr, cudaEventRecordExternal));
  SAY(cudaEventDestroy(first));
}

__device__ int captured_count;
__global__ void count_in_capture() { ++captured_count; }

CHAPTER(capture) {
  const cudaStream_t stream = new_stream();
  int* total = zeroed();
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t running = nullptr;
  const cudaGraphNode_t* last = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  size_t count = 0;
  const int five = 5;
  SAY(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SAY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  // Each of these is the first use of its code.
  SAY(cudaMemcpyToSymbolAsync(captured_count, &five, sizeof five, 0, cudaMemcpyHostToDevice,
                              stream));
  LAUNCH(count_in_capture<<<1, 1, 0, stream>>>());
  LAUNCH(add<<<1, 3, 0, stream>>>(total, 1));
  SAY(cudaStreamIsCapturing(stream, &status));
  SAY(LATER(cudaStreamGetCaptureInfo, _v3)(stream, &status, nullptr, &graph, &last, &edges,
                                           &count));
  SHOW(status, count, edges != nullptr ? int{edges->type} : -1);
  cudaGraphNode_t node = *last;
  SAY(LATER(cudaStreamUpdateCaptureDependencies, _v2)(stream, &node, nullptr, 1,
                                                      cudaStreamSetCaptureDependencies));
#if CUDART_VERSION < 13000
  SAY(cudaStreamGetCaptureInfo(stream, &status));
  SAY(cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies));
#endif
  SAY(cudaStreamEndCapture(stream, &graph));
  SAY(cudaGraphInstantiate(&running, graph, 0));
  SAY(cudaGraphLaunch(running, stream));
  int counted = 0;
  SHOW(value_at(total));
  SAY(cudaMemcpyFromSymbol(&counted, captured_count, sizeof counted));
  SHOW(counted);

  void* memory = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  SAY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SAY(cudaThreadExchangeStreamCaptureMode(&mode));
  SAY(cudaMalloc(&memory, 4));
  SAY(cudaThreadExchangeStreamCaptureMode(&mode));
  SAY(cudaSetDevice(0));
  SAY(cudaStreamIsCapturing(stream, &status));
  SHOW(mode, status);
  SAY(cudaMalloc(&memory, 4));
  LAUNCH(add<<<1, 3, 0, stream>>>(total, 1));
  SAY(cudaStreamEndCapture(stream, &graph));
}

CHAPTER(between_processes) {
  struct {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
  } handles{};
  int ends[2];
  if (pipe(ends) != 0) std::abort();
  cudaEvent_t event = nullptr;
  if (fork() == 0) {
    void* shared = nullptr;
    if (read(ends[0], &handles, sizeof handles) != sizeof handles) std::abort();
    SAY(cudaIpcOpenMemHandle(&shared, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    SAY(cudaIpcOpenEventHandle(&event, handles.event));
    LAUNCH(add<<<1, 1>>>(static_cast<int*>(shared), 7));
    SAY(cudaDeviceSynchronize());
    SAY(cudaIpcCloseMemHandle(shared));
    return;
  }
  int* total = zeroed();
  SAY(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  SAY(cudaIpcGetMemHandle(&handles.memory, total));
  SAY(cudaIpcGetEventHandle(&handles.event, event));
  if (write(ends[1], &handles, sizeof handles) != sizeof handles) std::abort();
  wait(nullptr);
  SHOW(value_at(total));
  if (fork() == 0) {
    SAY(cudaDeviceSynchronize());
    LAUNCH(add<<<1, 1>>>(total, 1));
    _exit(0);
  }
  wait(nullptr);
}
