#include "format/ptx/groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "common/text.hpp"
#include "format/names/names.hpp"

namespace cudacompat::format {
namespace {

class disjoint_sets {
 public:
  explicit disjoint_sets(std::size_t count) : leaders_(count) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::size_t leader(std::size_t item) {
    while (leaders_[item] != item) item = leaders_[item] = leaders_[leaders_[item]];
    return item;
  }
  void unite(std::size_t a, std::size_t b) {
    const std::size_t first = leader(a);
    leaders_[first] = leader(b);
  }

  /// In the order of their first members.
  std::vector<ptx_group> groups_of(const std::vector<std::size_t>& members) {
    std::vector<ptx_group> groups;
    std::map<std::size_t, std::size_t> by_leader;
    for (const std::size_t member : members) {
      const auto [place, is_new] = by_leader.emplace(leader(member), groups.size());
      if (is_new) groups.emplace_back();
      groups[place->second].roots.push_back(member);
    }
    return groups;
  }

 private:
  std::vector<std::size_t> leaders_;
};

bool has_room_for_slots(const ptx_graph& graph) {
  constexpr std::uint64_t bank_bytes = 65536;
  constexpr std::uint64_t slot_or_padding = 16;
  std::uint64_t bytes = 0;
  for (const ptx_node& node : graph.nodes) {
    if (node.definition.is_data()) bytes += slot_or_padding;
    if (node.definition.kind == ptx_statement::constant) bytes += node.definition.size;
  }
  return bytes <= bank_bytes;
}

std::vector<ptx_group> movable_data(const ptx_graph& graph) {
  disjoint_sets sets(graph.nodes.size());
  std::vector<std::size_t> members;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    if (!graph.nodes[i].is_variable()) continue;
    members.push_back(i);
    for (const std::size_t used : graph.nodes[i].uses) sets.unite(i, used);
  }
  const auto stays = [&](std::size_t index) {
    const ptx_node& node = graph.nodes[index];
    return node.definition.kind != ptx_statement::variable || !node.can_be_imported ||
           node.handles_function_pointers;
  };
  std::vector<ptx_group> groups = sets.groups_of(members);
  std::erase_if(groups,
                [&](const ptx_group& group) { return std::ranges::any_of(group.roots, stays); });
  return groups;
}

/// Why code that reaches this node cannot be parted; empty if it can.
std::string tie_in(const ptx_node& node) {
  const std::string_view name = node.definition.name;
  if (node.handles_function_pointers) return "function pointers or virtual calls";
  if (node.handles_constant_offsets) return "offsets into constant memory";
  if (!node.is_unique) return {};
  if (node.definition.is_code()) return cat("a variable inside ", readable_name(name));
  return is_string_literal(name) ? "the address of a string literal"
                                 : cat("variable ", readable_name(name));
}

std::vector<ptx_group> tied_code(const ptx_graph& graph, const std::vector<bool>& is_movable) {
  const std::vector<ptx_node>& nodes = graph.nodes;
  std::vector<std::size_t> roots;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_offered_kernel) roots.push_back(i);
  }
  std::vector<bool> is_seen = is_movable;
  spread(graph, roots, &ptx_node::uses, is_seen);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!is_seen[i] && nodes[i].is_variable()) roots.push_back(i);
  }
  spread(graph, roots, &ptx_node::uses, is_seen);

  // A function pointer or an offset can reach any kernel through memory, and an offset can mean
  // any constant. Two more members stand for those.
  const std::size_t pointers = nodes.size();
  const std::size_t offsets = nodes.size() + 1;
  disjoint_sets sets(nodes.size() + 2);
  std::vector<std::size_t> ties;
  bool has_offsets = false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!is_seen[i] || is_movable[i] || tie_in(nodes[i]).empty()) continue;
    ties.push_back(i);
    has_offsets |= nodes[i].handles_constant_offsets;
  }
  for (const std::size_t tie : ties) {
    const bool is_constant = nodes[tie].definition.kind == ptx_statement::constant;
    if (nodes[tie].handles_function_pointers) sets.unite(tie, pointers);
    if (nodes[tie].handles_constant_offsets || (has_offsets && is_constant))
      sets.unite(tie, offsets);
  }
  // Uniting along each edge that leads to a tie takes one pass, however much the kernels share.
  std::vector<bool> is_tied(nodes.size());
  spread(graph, ties, &ptx_node::used_by, is_tied);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::size_t used : nodes[i].uses) {
      if (is_seen[i] && is_tied[used]) sets.unite(i, used);
    }
  }
  std::map<std::size_t, std::size_t> tie_of_leader;
  for (const std::size_t tie : ties) tie_of_leader[sets.leader(tie)] = tie;
  std::vector<ptx_group> groups = sets.groups_of(roots);
  for (ptx_group& group : groups) {
    if (group.roots.size() > 1)
      group.held_by = tie_in(nodes[tie_of_leader.at(sets.leader(group.roots.front()))]);
  }
  return groups;
}

}  // namespace

ptx_groups find_groups(const ptx_graph& graph, bool imports) {
  ptx_groups found;
  if (imports && has_room_for_slots(graph)) found.data = movable_data(graph);
  found.is_movable.resize(graph.nodes.size());
  for (const ptx_group& group : found.data) {
    for (const std::size_t node : group.roots) found.is_movable[node] = true;
  }
  found.code = tied_code(graph, found.is_movable);
  return found;
}

}  // namespace cudacompat::format
