#include "format/ptx/group_scratch.hpp"

#include "common/text.hpp"
#include "format/ptx/graph.hpp"
#include "format/ptx/lexer.hpp"
#include "format/ptx/text_edits.hpp"

namespace cudacompat::format {
namespace {

constexpr std::uint64_t scratch_bytes = 288;  // All that cooperative groups count on.

/// At most, with the padding before each variable.
std::uint64_t shared_bytes_in(std::string_view text) {
  std::uint64_t bytes = 0;
  ptx_lexer lexer(text);
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (token != ".shared") continue;
    const std::string_view rest = text.substr(static_cast<std::size_t>(token.data() - text.data()));
    if (rest.find(';') > rest.find('{')) continue;  // It qualifies a pointer in a function's head.
    const std::string_view declaration = rest.substr(0, rest.find(';') + 1);
    std::string_view alignment = text_after(declaration, ".align ");
    bytes += static_cast<std::uint64_t>(std::max(take_number(alignment), 16));
    for (const ptx_statement& each : read_ptx_statements(declaration)) bytes += each.size;
  }
  return bytes;
}

}  // namespace

std::string with_own_group_scratch(std::string_view ptx) {
  constexpr std::uint64_t static_limit = 48 << 10;
  const ptx_graph graph(ptx);
  std::vector<std::uint64_t> shared_bytes;
  for (const ptx_node& node : graph.nodes)
    shared_bytes.push_back(shared_bytes_in(node.definition.text));
  std::vector<char> must_stay(graph.nodes.size());
  for (std::size_t kernel = 0; kernel < graph.nodes.size(); ++kernel) {
    if (graph.nodes[kernel].definition.kind != ptx_statement::kernel) continue;
    const std::vector<std::size_t> reached = graph.reached_from(kernel);
    std::uint64_t bytes = scratch_bytes;
    for (const std::size_t node : reached) bytes += shared_bytes[node];
    for (const std::size_t node : reached)
      must_stay[node] |= static_cast<char>(bytes > static_limit);
  }

  text_edits edits(ptx);
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    // It is weak, so that sources which are linked together share it.
    if (node == 0) {
      edits.insert(
          graph.statements[graph.nodes[0].statements.front()].text.data(),
          cat(".weak .shared .align 8 .b8 cudacompat_group_scratch[", scratch_bytes, "];\n"));
    }
    ptx_lexer lexer(graph.nodes[node].definition.text);
    for (std::string_view token; must_stay[node] == 0 && !(token = lexer.next()).empty();) {
      if (token == "%reserved_smem_offset_1") edits.replace(token, "cudacompat_group_scratch");
    }
  }
  return edits.result();
}

}  // namespace cudacompat::format
