#include "format/ptx/imports.hpp"

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "format/ptx/address_flow.hpp"
#include "format/ptx/text_edits.hpp"

namespace cudacompat::format {
namespace {

bool has_read_only_cache(const ptx_graph& graph) {
  constexpr int first_with_read_only_cache = 35;
  return describe_ptx(cat(graph.statements.front().text, '\n', graph.statements.at(1).text))
             .target.sm >= first_with_read_only_cache;
}

}  // namespace

address_table::address_table(const ptx_graph& graph, const char* name,
                             const std::vector<std::size_t>& variables)
    : graph_(graph), name_(name) {
  for (const std::size_t node : variables) slot_of_node_.emplace(node, slot_of_node_.size());
}

std::string address_table::declaration() const {
  return slot_of_node_.empty()
             ? ""
             : cat(".const .align 8 .u64 ", name_, '[', slot_of_node_.size(), "];\n");
}

std::optional<std::string> address_table::rewrite(const ptx_node& node) const {
  std::map<std::string_view, std::size_t> slots;
  std::vector<std::string_view> constants;
  for (const std::size_t used : node.uses) {
    const auto slot = slot_of_node_.find(used);
    if (slot == slot_of_node_.end()) continue;
    const ptx_statement& variable = graph_.nodes[used].definition;
    slots[variable.name] = slot->second;
    if (variable.kind == ptx_statement::constant) constants.push_back(variable.name);
  }
  if (slots.empty() || !node.definition.is_code()) return std::string(node.definition.text);

  const function_body body(node.definition.text);
  const std::optional<std::vector<std::size_t>> accesses = accesses_to_constants(body, constants);
  if (!accesses) return std::nullopt;
  text_edits edits(node.definition.text);
  std::set<std::size_t> scoped;
  for (const auto& [variable, slot] : slots) {
    const std::string address = cat('%', name_, '_', slot);
    for (const std::size_t index : body.mentions_of(variable)) {
      const ptx_instruction& instruction = body.instructions()[index];
      // Each use loads the address anew, so that no register is held for it in between.
      if (scoped.insert(index).second) {
        edits.insert(instruction.text.data(), "{ ");
        edits.replace(instruction.text.substr(instruction.text.size() - 1), "; }");
      }
      edits.insert(instruction.text.data(), cat(".reg .u64 ", address, "; ld.const.u64 ", address,
                                                ", [", name_, '+', slot * 8, "]; "));
      for (const ptx_instruction::operand& operand : instruction.operands) {
        for (const std::string_view name : operand.names) {
          if (name == variable) edits.replace(name, address);
        }
      }
    }
  }
  for (const std::size_t index : *accesses) {
    const ptx_instruction& access = body.instructions()[index];
    const bool is_load = access.operation() == "ld";
    edits.replace(access.opcode.substr(access.opcode.find(".const"), 6),
                  is_load && has_read_only_cache(graph_) ? ".global.nc" : ".global");
  }
  return edits.result();
}

std::optional<std::string> borrow_variables(std::string_view text,
                                            const std::vector<std::string_view>& symbols) {
  const ptx_graph graph(text);
  std::map<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) by_name[graph.nodes[i].definition.name] = i;
  std::vector<std::size_t> borrowed;
  bool borrows_constant = false;
  for (const std::string_view symbol : symbols) {
    const auto found = by_name.find(symbol);
    if (found == by_name.end() || !graph.nodes[found->second].can_be_imported) return std::nullopt;
    borrowed.push_back(found->second);
    borrows_constant |= graph.nodes[found->second].definition.kind == ptx_statement::constant;
  }
  const std::set<std::size_t> is_borrowed(borrowed.begin(), borrowed.end());
  if (!graph.not_understood.empty() || graph.nodes.empty()) return std::nullopt;

  // The module's own definitions stay, unused. One that is still in use must not point at them.
  const address_table table(graph, borrowed_addresses, borrowed);
  text_edits edits(text);
  edits.insert(graph.statements[graph.nodes.front().statements.front()].text.data(),
               table.declaration());
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const ptx_node& node = graph.nodes[i];
    if (borrows_constant && node.handles_constant_offsets) return std::nullopt;
    const bool names_borrowed =
        std::ranges::any_of(node.uses, [&](auto used) { return is_borrowed.contains(used); });
    if (!names_borrowed || is_borrowed.contains(i)) continue;
    const std::optional<std::string> rewritten = table.rewrite(node);
    if (!rewritten || !node.definition.is_code()) return std::nullopt;
    edits.replace(node.definition.text, *rewritten);
  }
  return edits.result();
}

}  // namespace cudacompat::format
