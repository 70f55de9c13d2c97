#include "format/ptx/group_scratch.hpp"

#include "common/text.hpp"
#include "format/image/driver_needs.hpp"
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

/// For each node, whether a kernel that is not known to have room may run it.
std::vector<bool> without_room(const ptx_graph& graph) {
  constexpr std::uint64_t static_limit = 48 << 10;
  const std::size_t count = graph.nodes.size();
  std::vector<std::uint64_t> bytes(count);
  std::uint64_t bytes_beyond_kernels = 0;
  for (std::size_t node = 0; node < count; ++node) {
    const ptx_statement& defined = graph.nodes[node].definition;
    bytes[node] = shared_bytes_in(defined.text);
    if (defined.kind != ptx_statement::kernel) bytes_beyond_kernels += bytes[node];
  }
  std::vector<bool> lacks_room(count);
  bool any_function_may = false;
  for (std::size_t start = 0; start < count; ++start) {
    const ptx_statement& defined = graph.nodes[start].definition;
    // A kernel of another source may call it.
    const bool is_exported = defined.kind == ptx_statement::function && defined.is_visible;
    if (defined.kind != ptx_statement::kernel && !is_exported) continue;
    const std::vector<std::size_t> reached = graph.reached_from(start);
    std::uint64_t sum = scratch_bytes;
    bool calls_any = false;
    bool is_unknown = is_exported;
    for (const std::size_t node : reached) {
      const ptx_statement& used = graph.nodes[node].definition;
      sum += bytes[node];
      calls_any |= graph.nodes[node].handles_function_pointers;
      is_unknown |= used.is_code() && !used.defines && !supplied_since(used.name);
    }
    if (!is_unknown && sum + (calls_any ? bytes_beyond_kernels : 0) <= static_limit) continue;
    any_function_may |= calls_any;
    for (const std::size_t node : reached) lacks_room[node] = true;
  }
  for (std::size_t node = 0; any_function_may && node < count; ++node) {
    if (graph.nodes[node].definition.kind == ptx_statement::function) lacks_room[node] = true;
  }
  return lacks_room;
}

}  // namespace

std::string with_own_group_scratch(std::string_view ptx) {
  const ptx_graph graph(ptx);
  const std::vector<bool> must_stay = without_room(graph);
  text_edits edits(ptx);
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    // It is weak, so that sources which are linked together share it.
    if (node == 0) {
      edits.insert(
          graph.statements[graph.nodes[0].statements.front()].text.data(),
          cat(".weak .shared .align 8 .b8 cudacompat_group_scratch[", scratch_bytes, "];\n"));
    }
    ptx_lexer lexer(graph.nodes[node].definition.text);
    for (std::string_view token; !must_stay[node] && !(token = lexer.next()).empty();) {
      if (token == "%reserved_smem_offset_1") edits.replace(token, "cudacompat_group_scratch");
    }
  }
  return edits.result();
}

}  // namespace cudacompat::format
