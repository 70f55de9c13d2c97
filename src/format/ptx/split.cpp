#include "format/ptx/split.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/text.hpp"
#include "format/names/names.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/graph.hpp"

namespace cudacompat::format {
namespace {

/// Between the limits, a bundle is cut into enough pieces for the JIT on 16 cores. Cubins are
/// loaded one at a time, so they need fewer.
std::size_t piece_bytes(std::size_t bundle_bytes, grain size) {
  constexpr std::size_t kb = 1024;
  switch (size) {
    case grain::for_jit: return std::clamp(bundle_bytes / 32, 32 * kb, 64 * kb);
    case grain::for_cubins: return std::clamp(bundle_bytes / 16, 32 * kb, 192 * kb);
    default: return 0;
  }
}

constexpr std::size_t none = ~std::size_t{0};

/// Kernels and variables that must share a piece.
struct group {
  std::vector<std::size_t> roots;
  std::size_t bytes = 0;
  std::string held_by;
};

class grouping {
 public:
  explicit grouping(const ptx_graph& graph)
      : nodes_(graph.nodes), leader_(nodes_.size()), visited_in_(nodes_.size()) {
    std::iota(leader_.begin(), leader_.end(), 0);
  }

  /// The nodes that `roots` reach, themselves included.
  std::vector<std::size_t> reach(const std::vector<std::size_t>& roots) {
    ++walk_;
    std::vector<std::size_t> reached;
    const auto visit = [&](std::size_t node) {
      if (std::exchange(visited_in_[node], walk_) != walk_) reached.push_back(node);
    };
    std::for_each(roots.begin(), roots.end(), visit);
    for (std::size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      std::for_each(nodes_[reached[i]].uses.begin(), nodes_[reached[i]].uses.end(), visit);
    }
    return reached;
  }

  std::vector<group> groups() {
    const std::vector<std::size_t> all_roots = roots();
    std::vector<std::string> held_by(nodes_.size());
    std::size_t pointer_user = none;
    for (const std::size_t root : all_roots) {
      for (const std::size_t node : reach({root})) {
        if (nodes_[node].is_unique) unite(root, node);
        if (nodes_[node].is_unique && node != root) {
          held_by[root] = cat("variable ", readable_name(nodes_[node].definition.name));
        }
        // A pointer to a function can reach any kernel through memory, and works in one module.
        if (!nodes_[node].handles_function_pointers) continue;
        if (pointer_user == none) pointer_user = root;
        unite(root, pointer_user);
        held_by[root] = "function pointers or virtual calls";
      }
    }
    std::vector<group> found;
    std::vector<std::size_t> group_of(nodes_.size(), none);
    for (const std::size_t root : all_roots) {
      std::size_t& index = group_of[leader(root)];
      if (index == none) index = found.size();
      found.resize(std::max(found.size(), index + 1));
      found[index].roots.push_back(root);
      if (found[index].held_by.empty()) found[index].held_by = held_by[root];
    }
    for (group& each : found) each.bytes = code_bytes(each.roots);
    return found;
  }

 private:
  /// Kernels, and the variables that no kernel reaches: the host can still ask for those.
  std::vector<std::size_t> roots() {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const ptx_statement& defined = nodes_[i].definition;
      if (defined.kind == ptx_statement::kernel && !is_toolkit_artefact(defined.name)) {
        found.push_back(i);
      }
    }
    reach(found);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const bool is_data =
          nodes_[i].is_unique || nodes_[i].definition.kind == ptx_statement::constant;
      if (is_data && visited_in_[i] != walk_) found.push_back(i);
    }
    return found;
  }

  std::size_t code_bytes(const std::vector<std::size_t>& from) {
    std::size_t bytes = 0;
    for (const std::size_t node : reach(from)) {
      const ptx_statement& defined = nodes_[node].definition;
      const bool is_code =
          defined.kind == ptx_statement::kernel || defined.kind == ptx_statement::function;
      if (is_code) bytes += defined.text.size();
    }
    return bytes;
  }

  std::size_t leader(std::size_t node) {
    while (leader_[node] != node) node = leader_[node] = leader_[leader_[node]];
    return node;
  }

  void unite(std::size_t a, std::size_t b) {
    const std::size_t first = leader(a);
    leader_[first] = leader(b);
  }

  const std::vector<ptx_node>& nodes_;
  std::vector<std::size_t> leader_;
  std::vector<std::size_t> visited_in_;
  std::size_t walk_ = 0;
};

/// Fills pieces with neighbouring groups, which tend to be used together.
std::vector<group> fill(std::vector<group> groups, std::size_t budget, std::size_t alone) {
  std::vector<group> pieces;
  std::size_t open = none;
  for (group& next : groups) {
    if (next.bytes <= budget) next.held_by.clear();
    const bool is_alone = std::count(next.roots.begin(), next.roots.end(), alone) != 0;
    if (!is_alone && open != none && pieces[open].bytes + next.bytes <= budget) {
      pieces[open].roots.insert(pieces[open].roots.end(), next.roots.begin(), next.roots.end());
      pieces[open].bytes += next.bytes;
    } else {
      if (!is_alone && next.bytes <= budget) open = pieces.size();
      pieces.push_back(std::move(next));
    }
  }
  return pieces;
}

ptx_piece piece_of(const std::vector<ptx_statement>& statements, std::vector<std::size_t> chosen) {
  std::sort(chosen.begin(), chosen.end());
  ptx_piece piece;
  for (const std::size_t index : chosen) {
    piece.text.append(statements[index].text).append("\n");
    add_symbol(statements[index], piece.symbols);
  }
  return piece;
}

}  // namespace

std::vector<ptx_piece> split_ptx(std::string_view text, split_options options) {
  const std::vector<ptx_statement> statements = read_ptx_statements(text);
  const ptx_graph graph(statements);
  const std::size_t budget = piece_bytes(text.size() * options.modules, options.size);

  // A debug build's sections describe every function of the module.
  const std::string obstacle = is_debug_build(text) ? "debug information" : graph.not_understood;
  if (!obstacle.empty()) {
    return {{std::string(text), read_ptx_symbols(text), text.size() > budget ? obstacle : ""}};
  }

  std::vector<std::size_t> in_every_piece;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const ptx_statement::kind_type kind = statements[i].kind;
    if (kind == ptx_statement::header || kind == ptx_statement::line_info) {
      in_every_piece.push_back(i);
    }
  }
  std::size_t alone_node = none;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    if (graph.nodes[i].definition.name == options.alone) alone_node = i;
  }

  grouping walker(graph);
  std::vector<ptx_piece> pieces;
  for (const group& together : fill(walker.groups(), budget, alone_node)) {
    std::vector<std::size_t> chosen = in_every_piece;
    for (const std::size_t node : walker.reach(together.roots)) {
      chosen.insert(chosen.end(), graph.nodes[node].statements.begin(),
                    graph.nodes[node].statements.end());
    }
    pieces.push_back(piece_of(statements, std::move(chosen)));
    if (pieces.back().symbols.kernels.size() > 1) pieces.back().held_by = together.held_by;
  }
  return pieces;
}

}  // namespace cudacompat::format
