#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "format/ptx/reader.hpp"

namespace cudacompat::format {

/// A kernel, function or variable of a PTX module.
struct ptx_node {
  std::vector<std::size_t> statements;  ///< Its prototypes and its definition.
  ptx_statement definition;
  std::vector<std::size_t> uses;  ///< The nodes that it names.
  bool is_unique = false;         ///< A second copy would change what the program does.
  bool handles_function_pointers = false;
};

/// Who names whom in a PTX module.
struct ptx_graph {
  explicit ptx_graph(const std::vector<ptx_statement>& statements);

  std::vector<ptx_node> nodes;
  std::string not_understood;  ///< Set if the graph may be missing a connection.
};

}  // namespace cudacompat::format
