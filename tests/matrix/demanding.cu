// Each kernel but the first two needs something of the driver that its instructions do not show.
#include <cstdio>

extern "C" __global__ void plain(int* p) { printf("%p", malloc(*p)); }

template <int Size>
struct bytes {
  char values[Size];
};
extern "C" __global__ void largest_usual(bytes<4088> table, char* p) { *p = table.values[*p]; }
extern "C" __global__ void just_over(bytes<4089> table, char* p) { *p = table.values[*p]; }

extern "C" __global__ void launches_graph(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}
extern "C" __global__ void sets_condition(cudaGraphConditionalHandle handle) {
  cudaGraphSetConditional(handle, 1);
}
extern "C" __global__ void enables_node(cudaGraphDeviceNode_t node) {
  cudaGraphKernelNodeSetEnabled(node, true);
}
extern "C" __global__ void resizes_node(cudaGraphDeviceNode_t node) {
  cudaGraphKernelNodeSetGridDim(node, dim3(2));
}
extern "C" __global__ void changes_node(cudaGraphDeviceNode_t node, int* p) {
  cudaGraphKernelNodeSetParam(node, 0, p, sizeof *p);
}
extern "C" __global__ void updates_nodes(const cudaGraphKernelNodeUpdate* updates) {
  cudaGraphKernelNodeUpdatesApply(updates, 1);
}
