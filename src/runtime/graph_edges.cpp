#include "runtime/graph_edges.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <vector>

#include "common/immortal.hpp"
#include "runtime/call.hpp"

namespace cudacompat::runtime {
namespace {

/// Calls `older(nodes..., count)` on a driver without `current(nodes..., edges, count)`.
template <class Current, class Older, class... Nodes>
cudaError_t list_edges(const Current& current, const Older& older, cudaGraphEdgeData* edges,
                       size_t* count, Nodes... nodes) {
  if (current) return current(nodes..., edges, count);
  if (edges != nullptr) std::fill_n(edges, at(count), cudaGraphEdgeData{});
  return older(nodes..., count);
}

cudaError_t edges_of(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                     cudaGraphEdgeData* edges, size_t* count) {
  return list_edges(CU(cuGraphGetEdges_v2), CU_AS(cuGraphGetEdges, PFN_cuGraphGetEdges_v10000),
                    edges, count, graph, from, to);
}

cudaError_t dependencies_of(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                            size_t* count) {
  return list_edges(CU(cuGraphNodeGetDependencies_v2),
                    CU_AS(cuGraphNodeGetDependencies, PFN_cuGraphNodeGetDependencies_v10000), edges,
                    count, node, nodes);
}

cudaError_t dependents_of(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                          size_t* count) {
  return list_edges(CU(cuGraphNodeGetDependentNodes_v2),
                    CU_AS(cuGraphNodeGetDependentNodes, PFN_cuGraphNodeGetDependentNodes_v10000),
                    edges, count, node, nodes);
}

cudaError_t add_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                      const cudaGraphEdgeData* edges, size_t count) {
  return are_plain(edges, count) ? CU_AS(cuGraphAddDependencies, PFN_cuGraphAddDependencies_v10000)(
                                       graph, from, to, count)
                                 : CU(cuGraphAddDependencies_v2)(graph, from, to, edges, count);
}

cudaError_t remove_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         const cudaGraphEdgeData* edges, size_t count) {
  return are_plain(edges, count)
             ? CU_AS(cuGraphRemoveDependencies, PFN_cuGraphRemoveDependencies_v10000)(graph, from,
                                                                                      to, count)
             : CU(cuGraphRemoveDependencies_v2)(graph, from, to, edges, count);
}

}  // namespace

bool are_plain(const cudaGraphEdgeData* edges, size_t count) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(edges);
  return edges == nullptr || std::all_of(bytes, bytes + count * sizeof *edges,
                                         [](unsigned char each) { return each == 0; });
}

const cudaGraphEdgeData* plain_edges(size_t count) {
  struct runs {
    std::mutex mutex;
    std::list<std::vector<cudaGraphEdgeData>> all;  ///< Each at least twice the one before.
  };
  static constexpr cudaGraphEdgeData few[64] = {};
  if (count <= std::size(few)) return few;
  auto& kept = immortal<runs>();
  const std::lock_guard lock(kept.mutex);
  if (kept.all.empty() || kept.all.back().size() < count) kept.all.emplace_back(2 * count);
  return kept.all.back().data();
}

#if CUDART_VERSION >= 13000
DELEGATE(cudaGraphGetEdges, 5, context, cuGraphGetEdges, edges_of)
DELEGATE(cudaGraphNodeGetDependencies, 4, context, cuGraphNodeGetDependencies, dependencies_of)
DELEGATE(cudaGraphNodeGetDependentNodes, 4, context, cuGraphNodeGetDependentNodes, dependents_of)
DELEGATE(cudaGraphAddDependencies, 5, context, cuGraphAddDependencies, add_edges)
DELEGATE(cudaGraphRemoveDependencies, 5, context, cuGraphRemoveDependencies, remove_edges)
#else
FORWARD(cudaGraphGetEdges, 4, context, cuGraphGetEdges)
FORWARD(cudaGraphNodeGetDependencies, 3, context, cuGraphNodeGetDependencies)
FORWARD(cudaGraphNodeGetDependentNodes, 3, context, cuGraphNodeGetDependentNodes)
FORWARD(cudaGraphAddDependencies, 4, context, cuGraphAddDependencies)
FORWARD(cudaGraphRemoveDependencies, 4, context, cuGraphRemoveDependencies)
DELEGATE(cudaGraphGetEdges_v2, 5, context, cuGraphGetEdges, edges_of)
DELEGATE(cudaGraphNodeGetDependencies_v2, 4, context, cuGraphNodeGetDependencies, dependencies_of)
DELEGATE(cudaGraphNodeGetDependentNodes_v2, 4, context, cuGraphNodeGetDependentNodes, dependents_of)
DELEGATE(cudaGraphAddDependencies_v2, 5, context, cuGraphAddDependencies, add_edges)
DELEGATE(cudaGraphRemoveDependencies_v2, 5, context, cuGraphRemoveDependencies, remove_edges)
#endif

}  // namespace cudacompat::runtime
