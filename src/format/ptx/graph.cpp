#include "format/ptx/graph.hpp"

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "common/checksum.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"
#include "format/ptx/address_flow.hpp"
#include "format/ptx/imports.hpp"
#include "format/ptx/lexer.hpp"

namespace cudacompat::format {
namespace {

using name_index = std::unordered_map<std::string_view, std::size_t>;

/// Returns whether the node mentions the constant space, which calls for a closer look.
bool connect(ptx_graph& graph, std::size_t from, const name_index& index) {
  ptx_node& user = graph.nodes[from];
  const bool is_code = user.definition.is_code();
  bool mentions_constant_space = false;
  bool in_call = false;
  std::string_view previous;
  ptx_lexer lexer(user.definition.text);
  for (std::string_view token; !(token = lexer.next()).empty(); previous = token) {
    if (token.front() == '%' || token.front() == ',' || is_digit(token.front())) continue;
    if (token == ";") in_call = false;
    if (token == "call" || token == "call.uni") in_call = true;
    if (token == ".callprototype" || token == ".calltargets") user.handles_function_pointers = true;
    mentions_constant_space |= is_code && token.contains(".const");
    // Inline PTX can declare a variable inside a function. `.ptr .global` only qualifies a pointer.
    const bool declares = token.starts_with(".global") || token.starts_with(".const");
    if (is_code && declares && previous != ".ptr") user.is_unique = true;

    const std::string_view name = name_in(token);
    const auto found = name.empty() ? index.end() : index.find(name);
    if (found == index.end() || name.data() == user.definition.name.data()) continue;
    user.uses.push_back(found->second);
    const ptx_statement::kind_type used = graph.nodes[found->second].definition.kind;
    if (used == ptx_statement::function && !in_call) user.handles_function_pointers = true;
    // A kernel may be named after an instruction that has no dot, such as `ret`.
    if (used == ptx_statement::kernel && name != "ret" && name != "exit") {
      graph.not_understood = cat("the address of kernel ", name);
    }
  }
  std::ranges::sort(user.uses);
  user.uses.erase(std::unique(user.uses.begin(), user.uses.end()), user.uses.end());
  for (const std::size_t used : user.uses) graph.nodes[used].used_by.push_back(from);
  return mentions_constant_space;
}

bool handles_constant_offsets(const function_body& body,
                              const std::vector<std::string_view>& constants) {
  const std::optional<std::vector<std::size_t>> accesses = accesses_to_constants(body, constants);
  const auto in_constant_space = [](const ptx_instruction& each) {
    return each.has_modifier(".const");
  };
  const std::vector<ptx_instruction>& all = body.instructions();
  return !accesses || accesses->size() !=
                          static_cast<std::size_t>(std::ranges::count_if(all, in_constant_space));
}

/// Learns what a function does with the addresses of the data that it names.
void examine_code(ptx_graph& graph, ptx_node& user, bool mentions_constant_space) {
  const auto needs_look = [&](std::size_t used) {
    const ptx_statement& defined = graph.nodes[used].definition;
    return defined.is_data() && !is_compiler_table(defined.name);
  };
  if (!mentions_constant_space && std::ranges::none_of(user.uses, needs_look)) return;
  const function_body body(user.definition.text);
  std::vector<std::string_view> constants;
  for (const std::size_t used : user.uses) {
    ptx_node& data = graph.nodes[used];
    const std::string_view name = data.definition.name;
    if (data.definition.kind == ptx_statement::constant) constants.push_back(name);
    if (!needs_look(used)) continue;
    data.can_be_imported &= could_be_register(body, name);
    if (is_string_literal(name) && !data.is_unique) data.is_unique = !only_prints(body, name);
  }
  user.handles_constant_offsets = handles_constant_offsets(body, constants);
}

/// An initialiser hands out the addresses that it holds.
void examine_initialiser(ptx_graph& graph, ptx_node& holder) {
  for (const std::size_t used : holder.uses) {
    for (ptx_node* each : {&holder, &graph.nodes[used]}) {
      if (each->definition.is_data()) each->is_unique = true;
      if (is_compiler_table(each->definition.name)) each->can_be_imported = false;
    }
  }
}

/// Literals are numbered anew in each build, so their text names them.
void name_unique_data(ptx_graph& graph) {
  std::map<std::string, int> literals;
  for (ptx_node& node : graph.nodes) {
    const ptx_statement& defined = node.definition;
    if (!node.is_unique || !defined.is_data()) continue;
    if (is_string_literal(defined.name) || is_compiler_table(defined.name)) {
      const std::string text = digest(text_after(defined.text, defined.name));
      node.identity = cat(text, '-', literals[text]++);
    } else {
      node.identity = normal_form(readable_name(defined.name));
    }
  }
}

void mark_who_reaches_unique(ptx_graph& graph) {
  std::vector<ptx_node>& nodes = graph.nodes;
  std::vector<std::size_t> unique;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_unique && !is_string_literal(nodes[i].definition.name)) unique.push_back(i);
  }
  std::vector<bool> reaches(nodes.size());
  spread(graph, std::move(unique), &ptx_node::used_by, reaches);
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].reaches_unique = reaches[i];
}

}  // namespace

ptx_graph::ptx_graph(std::string_view text, artefacts toolkits)
    : statements(read_ptx_statements(text)) {
  name_index index;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const ptx_statement& statement = statements[i];
    if (statement.kind == ptx_statement::header || statement.kind == ptx_statement::line_info) {
      continue;
    }
    if (statement.kind == ptx_statement::unknown || statement.name.empty()) {
      not_understood = cat("the directive ", ptx_lexer(statement.text).next());
      continue;
    }
    const std::string_view name = statement.name;
    const auto [place, is_new] = index.emplace(name, nodes.size());
    if (is_new) nodes.emplace_back();
    ptx_node& node = nodes[place->second];
    node.statements.push_back(i);
    if (is_new || statement.defines) node.definition = statement;
    node.is_unique = statement.is_data() && !is_string_literal(name) && !is_compiler_table(name) &&
                     !is_address_table(name);
    node.is_offered_kernel = statement.kind == ptx_statement::kernel && is_offered(name, toolkits);
    node.can_be_imported = statement.is_data() && node.definition.defines && !statement.is_opaque;
  }
  std::vector<bool> mentions_constant_space(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i)
    mentions_constant_space[i] = connect(*this, i, index);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].definition.is_data()) examine_initialiser(*this, nodes[i]);
    if (nodes[i].definition.is_code()) examine_code(*this, nodes[i], mentions_constant_space[i]);
  }
  name_unique_data(*this);
  mark_who_reaches_unique(*this);
}

std::vector<std::size_t> ptx_graph::reached_from(std::size_t node) const {
  std::vector<std::size_t> reached{node};
  std::set<std::size_t> seen{node};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const std::size_t used : nodes[reached[i]].uses) {
      if (seen.insert(used).second) reached.push_back(used);
    }
  }
  return reached;
}

variable_symbol ptx_graph::variable_at(std::size_t node) const {
  const ptx_statement& defined = nodes[node].definition;
  const bool has_no_name = is_string_literal(defined.name) || is_compiler_table(defined.name);
  const memory_space space = has_no_name                               ? memory_space::literal
                             : defined.kind == ptx_statement::constant ? memory_space::constant
                             : defined.is_managed                      ? memory_space::managed
                                                                       : memory_space::device;
  return {std::string(defined.name), nodes[node].identity, space, defined.size};
}

symbol_table ptx_graph::symbols_of(const std::vector<std::size_t>& chosen) const {
  symbol_table table;
  bool has_local_addresses = !not_understood.empty();
  for (const std::size_t index : chosen) {
    const ptx_node& node = nodes[index];
    const ptx_statement& defined = node.definition;
    has_local_addresses |= node.handles_function_pointers || node.handles_constant_offsets ||
                           (node.is_unique && defined.is_code());
    if (!defined.defines) continue;
    if (node.is_offered_kernel) {
      table.kernels.push_back({std::string(defined.name),
                               read_ptx_parameters(defined.text),
                               {},
                               linkage_of(defined.name, defined.is_visible, node.reaches_unique)});
    } else if (node.is_variable()) {
      table.variables.push_back(variable_at(index));
    }
  }
  table.local_addresses = has_local_addresses ? local_addresses::some : local_addresses::none;
  return table;
}

void spread(const ptx_graph& graph, std::vector<std::size_t> pending,
            std::vector<std::size_t> ptx_node::* edges, std::vector<bool>& is_marked) {
  while (!pending.empty()) {
    const std::size_t node = pending.back();
    pending.pop_back();
    if (is_marked[node]) continue;
    is_marked[node] = true;
    const std::vector<std::size_t>& next = graph.nodes[node].*edges;
    pending.insert(pending.end(), next.begin(), next.end());
  }
}

}  // namespace cudacompat::format
