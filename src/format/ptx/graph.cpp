#include "format/ptx/graph.hpp"

#include <unordered_map>

#include "format/ptx/lexer.hpp"

namespace cudacompat::format {
namespace {

using name_index = std::unordered_map<std::string_view, std::size_t>;

/// The identifier in a token that may name a symbol, as "v" or "v.x" do; else empty.
std::string_view symbol_in(std::string_view token) {
  if (!is_word(token.front()) || is_digit(token.front())) return {};
  const std::size_t dot = token.find('.');
  if (dot == std::string_view::npos) return token;
  return dot + 2 == token.size() ? token.substr(0, dot) : std::string_view();
}

void connect(ptx_graph& graph, std::size_t from, const name_index& index) {
  ptx_node& user = graph.nodes[from];
  const ptx_statement::kind_type kind = user.definition.kind;
  const bool is_code = kind == ptx_statement::kernel || kind == ptx_statement::function;
  bool leaks_constant_addresses = !is_code;
  bool in_call = false;

  ptx_lexer lexer(user.definition.text);
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (token == ";") in_call = false;
    if (token == "call" || token == "call.uni") in_call = true;
    if (token == ".callprototype" || token == ".calltargets") user.handles_function_pointers = true;
    if (starts_with(token, "cvta.const")) leaks_constant_addresses = true;

    const std::string_view symbol = symbol_in(token);
    const auto found = symbol.empty() ? index.end() : index.find(symbol);
    if (found == index.end() || symbol.data() == user.definition.name.data()) continue;
    user.uses.push_back(found->second);
    const ptx_statement::kind_type used = graph.nodes[found->second].definition.kind;
    if (used == ptx_statement::function && !in_call) user.handles_function_pointers = true;
    // A kernel may be named after an instruction that has no dot, such as `ret`.
    if (used == ptx_statement::kernel && symbol != "ret" && symbol != "exit") {
      graph.not_understood = cat("the address of kernel ", symbol);
    }
  }
  std::sort(user.uses.begin(), user.uses.end());
  user.uses.erase(std::unique(user.uses.begin(), user.uses.end()), user.uses.end());
  for (const std::size_t used : user.uses) {
    ptx_node& node = graph.nodes[used];
    if (leaks_constant_addresses && node.definition.kind == ptx_statement::constant) {
      node.is_unique = true;
    }
  }
}

}  // namespace

ptx_graph::ptx_graph(const std::vector<ptx_statement>& statements) {
  name_index index;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const ptx_statement& statement = statements[i];
    if (statement.kind == ptx_statement::header || statement.kind == ptx_statement::line_info) {
      continue;
    }
    if (statement.kind == ptx_statement::unknown || statement.name.empty()) {
      not_understood = cat("the directive ", ptx_lexer(statement.text).next());
      return;
    }
    const auto [place, is_new] = index.emplace(statement.name, nodes.size());
    if (is_new) nodes.emplace_back();
    ptx_node& node = nodes[place->second];
    node.statements.push_back(i);
    if (is_new || statement.defines) node.definition = statement;
    node.is_unique = statement.kind == ptx_statement::variable &&
                     !is_compiler_data(statement.name, statement.size);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) connect(*this, i, index);
}

}  // namespace cudacompat::format
