#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "format/ptx/graph.hpp"

namespace cudacompat::format {

/// Nodes that must share a module of the driver.
struct ptx_group {
  std::vector<std::size_t> roots;
  std::string held_by = {};  ///< What holds them together, if there are several.
};

struct ptx_groups {
  /// Each kernel is in one, and so is each variable that is in no group of `data` and that no
  /// kernel reaches: the host can still ask for it.
  std::vector<ptx_group> code;
  /// Variables that any code can import. Those whose initialisers name each other are one group.
  std::vector<ptx_group> data;
  std::vector<bool> is_movable;  ///< For each node, whether it is in a group of `data`.
};

/// The finest division that no kernel can tell from the whole module. Without `imports`, kernels
/// that share a variable are one group.
ptx_groups find_groups(const ptx_graph& graph, bool imports);

}  // namespace cudacompat::format
