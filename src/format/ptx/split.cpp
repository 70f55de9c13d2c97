#include "format/ptx/split.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "format/ptx/edit.hpp"
#include "format/ptx/groups.hpp"
#include "format/ptx/imports.hpp"

namespace cudacompat::format {
namespace {

constexpr std::size_t kb = 1024;
constexpr std::size_t none = ~std::size_t{0};

/// Between the limits, a bundle is cut into enough pieces for the JIT on 16 cores. Cubins are
/// loaded one at a time, so they need fewer.
std::size_t piece_bytes(std::size_t bundle_bytes, grain size) {
  switch (size) {
    case grain::for_jit: return std::clamp(bundle_bytes / 32, 32 * kb, 64 * kb);
    case grain::for_cubins: return std::clamp(bundle_bytes / 16, 32 * kb, 192 * kb);
    default: return 0;
  }
}

/// The nodes of a piece, or of what a group would add to one.
struct contents {
  std::vector<std::size_t> nodes;
  std::size_t fresh_bytes = 0;   ///< Of code that no earlier piece has.
  std::size_t copied_bytes = 0;  ///< Of the other code.
  std::string held_by = {};

  std::size_t bytes() const { return fresh_bytes + copied_bytes; }
};

/// Fills pieces with neighbouring groups, which tend to be used together.
class piece_filler {
 public:
  piece_filler(const ptx_graph& graph, const std::vector<bool>& is_movable, std::size_t budget)
      : nodes_(graph.nodes),
        is_movable_(is_movable),
        budget_(budget),
        last_piece_(nodes_.size(), none),
        last_walk_(nodes_.size()) {}

  void add(const ptx_group& group, bool stands_alone) {
    if (open_ != none && !stands_alone) {
      const contents added = walk(group, open_);
      if (pieces[open_].bytes() + added.bytes() <= budget_ || !is_worth_its_copies(pieces[open_]))
        return place(added, open_);
    }
    const contents added = walk(group, none);
    // Small groups go on filling their piece past a large one that they share little with.
    const bool is_passed = open_ != none && pieces[open_].bytes() < budget_ &&
                           added.fresh_bytes > budget_ && is_worth_its_copies(added);
    if (!stands_alone && !is_passed) open_ = pieces.size();
    pieces.emplace_back().held_by = added.bytes() > budget_ ? group.held_by : "";
    place(added, pieces.size() - 1);
  }

  std::vector<contents> pieces;

 private:
  /// A piece is closed only once it has about as much new code as copied, so that functions which
  /// many kernels share cannot multiply the module.
  bool is_worth_its_copies(const contents& piece) const {
    const std::size_t allowance = budget_ == 0 ? 32 * kb : 0;
    return piece.copied_bytes <= piece.fresh_bytes + allowance;
  }

  /// What the group reaches beyond what `piece` has.
  contents walk(const ptx_group& group, std::size_t piece) {
    ++walks_;
    contents found;
    const auto visit = [&](std::size_t node) {
      const bool is_there = piece != none && last_piece_[node] == piece;
      if (!is_there && !is_movable_[node] && std::exchange(last_walk_[node], walks_) != walks_)
        found.nodes.push_back(node);
    };
    std::for_each(group.roots.begin(), group.roots.end(), visit);
    for (std::size_t i = 0; i < found.nodes.size(); ++i) {  // NOLINT(modernize-loop-convert): grows
      const std::size_t index = found.nodes[i];
      const ptx_node& node = nodes_[index];
      if (node.definition.is_code()) {
        (last_piece_[index] == none ? found.fresh_bytes : found.copied_bytes) +=
            node.definition.text.size();
      }
      std::for_each(node.uses.begin(), node.uses.end(), visit);
    }
    return found;
  }

  void place(const contents& added, std::size_t index) {
    contents& piece = pieces[index];
    piece.nodes.insert(piece.nodes.end(), added.nodes.begin(), added.nodes.end());
    piece.fresh_bytes += added.fresh_bytes;
    piece.copied_bytes += added.copied_bytes;
    for (const std::size_t node : added.nodes) last_piece_[node] = index;
  }

  const std::vector<ptx_node>& nodes_;
  const std::vector<bool>& is_movable_;
  const std::size_t budget_;
  std::vector<std::size_t> last_piece_;
  std::vector<std::size_t> last_walk_;
  std::size_t walks_ = 0;
  std::size_t open_ = none;
};

/// Data goes into the only piece that uses it, or else into a piece of data alone.
void place_data(const ptx_graph& graph, const std::vector<ptx_group>& data,
                std::vector<contents>& pieces) {
  std::vector<std::set<std::size_t>> users(graph.nodes.size());
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    for (const std::size_t node : pieces[piece].nodes) {
      for (const std::size_t used : graph.nodes[node].uses) {
        if (graph.nodes[used].definition.is_data()) users[used].insert(piece);
      }
    }
  }
  const std::size_t code_pieces = pieces.size();
  for (const ptx_group& group : data) {
    std::set<std::size_t> all_users;
    std::size_t bytes = 0;
    for (const std::size_t node : group.roots) {
      all_users.merge(users[node]);
      bytes += graph.nodes[node].definition.text.size();
    }
    if (code_pieces == 1) all_users = {0};
    const bool is_full = pieces.size() == code_pieces || pieces.back().bytes() + bytes > 64 * kb;
    if (all_users.size() != 1 && is_full) pieces.emplace_back();
    contents& owner = all_users.size() == 1 ? pieces[*all_users.begin()] : pieces.back();
    owner.nodes.insert(owner.nodes.end(), group.roots.begin(), group.roots.end());
    if (all_users.size() != 1) owner.fresh_bytes += bytes;
  }
}

ptx_piece piece_of(const ptx_graph& graph, std::string_view preamble, std::string_view line_info,
                   const contents& chosen) {
  const std::set<std::size_t> own(chosen.nodes.begin(), chosen.nodes.end());
  std::set<std::size_t> missing;
  std::map<std::size_t, const ptx_node*> statements;
  for (const std::size_t index : own) {
    const ptx_node& node = graph.nodes[index];
    for (const std::size_t statement : node.statements) statements[statement] = &node;
    for (const std::size_t used : node.uses) {
      if (!own.contains(used)) missing.insert(used);
    }
  }
  const address_table table(graph, imported_addresses, {missing.begin(), missing.end()});
  ptx_piece piece{std::string(preamble) + table.declaration(),
                  graph.symbols_of({own.begin(), own.end()})};
  for (const auto& [index, node] : statements) {
    const std::string_view text = graph.statements[index].text;
    const bool is_definition = text.data() == node->definition.text.data();
    piece.text += is_definition ? *table.rewrite(*node) : std::string(text);
    piece.text += '\n';
  }
  piece.text += line_info;
  for (const std::size_t node : missing)
    piece.symbols.variables.emplace_back(graph.variable_at(node)).is_imported = true;
  if (piece.symbols.kernels.size() > 1) piece.held_by = chosen.held_by;
  return piece;
}

std::string statements_of_kind(const ptx_graph& graph, ptx_statement::kind_type kind) {
  std::string text;
  for (const ptx_statement& statement : graph.statements) {
    if (statement.kind == kind) text.append(statement.text).append("\n");
  }
  return text;
}

}  // namespace

std::vector<ptx_piece> split_ptx(std::string_view text, split_options options) {
  const ptx_graph graph(text, options.toolkits);
  const std::size_t budget = piece_bytes(text.size() * options.modules, options.size);
  // A debug build's sections describe every function of the module.
  const std::string obstacle = is_debug_build(text) ? "debug information" : graph.not_understood;
  if (!obstacle.empty() || options.size == grain::whole) {
    std::vector<std::size_t> all(graph.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    return {{std::string(text), graph.symbols_of(all), text.size() > budget ? obstacle : ""}};
  }

  const ptx_groups groups = find_groups(graph, options.size == grain::for_jit);
  piece_filler filler(graph, groups.is_movable, budget);
  for (const ptx_group& group : groups.code) {
    filler.add(group, std::ranges::any_of(group.roots, [&](std::size_t root) {
                 const std::string_view name = graph.nodes[root].definition.name;
                 return name == options.alone || is_toolkit_artefact(name);
               }));
  }
  place_data(graph, groups.data, filler.pieces);

  const std::string preamble = statements_of_kind(graph, ptx_statement::header);
  const std::string line_info = statements_of_kind(graph, ptx_statement::line_info);
  std::vector<ptx_piece> pieces;
  for (const contents& each : filler.pieces)
    pieces.push_back(piece_of(graph, preamble, line_info, each));
  return pieces;
}

}  // namespace cudacompat::format
