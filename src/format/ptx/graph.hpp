#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "format/image/symbols.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {

/// A kernel, function or variable of a PTX module.
struct ptx_node {
  std::vector<std::size_t> statements;  ///< Its prototypes and its definition.
  ptx_statement definition;
  std::vector<std::size_t> uses;     ///< The nodes that it names.
  std::vector<std::size_t> used_by;  ///< The nodes that name it.

  /// A program could tell a second copy from the first.
  bool is_unique = false;
  /// Data whose address every function that names it could take from a register instead.
  bool can_be_imported = false;
  bool handles_function_pointers = false;
  /// It may pass on, or follow, an offset into the constant bank.
  bool handles_constant_offsets = false;
  bool is_offered_kernel = false;
  bool reaches_unique = false;  ///< Itself, or through what it names.
  std::string identity;         ///< Of unique data: `variable_symbol::name`.

  /// Unique data, but for what a toolkit's header has added and nothing uses.
  bool is_variable() const {
    return definition.is_data() && is_unique &&
           !(used_by.empty() && is_compiler_data(definition.name, definition.size));
  }
};

/// Who names whom in a PTX module, and what must exist only once. It points into the text.
struct ptx_graph {
  explicit ptx_graph(std::string_view text, artefacts toolkits = artefacts::dropped);

  /// What these nodes offer to the host. The result lists no import.
  symbol_table symbols_of(const std::vector<std::size_t>& chosen) const;
  /// The node itself, and all that it names, however indirectly.
  std::vector<std::size_t> reached_from(std::size_t node) const;
  variable_symbol variable_at(std::size_t node) const;

  std::vector<ptx_statement> statements;
  std::vector<ptx_node> nodes;
  std::string not_understood;  ///< Set if the graph may be missing a connection.
};

/// Marks `pending` and all that it reaches along `edges`, but for what is marked already.
void spread(const ptx_graph& graph, std::vector<std::size_t> pending,
            std::vector<std::size_t> ptx_node::* edges, std::vector<bool>& is_marked);

}  // namespace cudacompat::format
