#include "source/one_kernel.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "format/names/names.hpp"
#include "format/ptx/graph.hpp"
#include "source/directives.hpp"

namespace cudacompat::load {
namespace {

/// Leaves the line ends, so that `__LINE__` stays.
void blank_out(std::string& text, std::string_view source, std::string_view from,
               std::string_view through) {
  const auto first = text.begin() + (from.data() - source.data());
  const auto last = text.begin() + (through.data() + through.size() - source.data());
  std::replace_if(first, last, [](char c) { return c != '\n'; }, ' ');
}

/// Turns the other kernels' definitions into declarations, and drops all explicit instantiations.
/// One that a directive might cut through is left as it is.
std::string without_other_kernels(std::string_view source, std::string_view wanted) {
  const std::vector<std::string_view> tokens = tokens_of(source);
  const auto is_in_the_way = [](std::string_view token) {
    return token.starts_with('#') && !trim(token.substr(1)).starts_with("pragma unroll");
  };
  const auto is_boundary = [](std::string_view token) {
    return token == ";" || token == "{" || token == "}" || token.starts_with('#');
  };
  std::string text(source);
  for (auto at = tokens.begin();
       (at = std::find(at, tokens.end(), "__global__")) != tokens.end();) {
    const auto start = std::find_if(std::reverse_iterator(at), tokens.rend(), is_boundary).base();
    at = std::find_if(at, tokens.end(), is_boundary);
    if (at == tokens.end()) break;
    if (*start == "template") {
      if (start[1] != "<" && *at == ";") blank_out(text, source, *start, *at);
      continue;
    }
    if (*at != "{" || std::find(start, at, wanted) != at) continue;
    const auto body = at;
    for (int depth = 0; at != tokens.end() && !is_in_the_way(*at); ++at) {
      depth += *at == "{" ? 1 : *at == "}" ? -1 : 0;
      if (depth != 0) continue;
      blank_out(text, source, *body, *at);
      text[static_cast<std::size_t>(body->data() - source.data())] = ';';
      break;
    }
  }
  return text;
}

/// NVRTC makes a variable of each `constexpr` member in the toolkit's headers, and nvcc of none.
bool is_unused_toolkit_constant(const format::ptx_node& node) {
  if (!node.used_by.empty()) return false;
  const std::string name = format::readable_name(node.definition.name);
  return name.starts_with("cub::") || name.starts_with("cuda::") || name.starts_with("thrust::") ||
         name.starts_with("__");
}

}  // namespace

std::optional<std::vector<std::string>> separable_kernels(std::string_view ptx) {
  const format::ptx_graph graph(ptx);
  const auto ties_kernels = [](const format::ptx_node& node) {
    return (node.is_variable() && !is_unused_toolkit_constant(node)) ||
           node.handles_function_pointers || node.handles_constant_offsets ||
           (node.is_unique && node.definition.is_code());
  };
  if (!graph.not_understood.empty() || std::ranges::any_of(graph.nodes, ties_kernels))
    return std::nullopt;
  // Whether a function is inlined depends on its other callers, and can change how floats round.
  const auto is_own_function = [&](std::size_t used) {
    const format::ptx_statement& each = graph.nodes[used].definition;
    return each.is_code() && each.defines && !each.name.starts_with("__internal_");
  };
  std::vector<std::string> names;
  for (const format::ptx_node& node : graph.nodes) {
    if (node.is_offered_kernel && node.definition.defines &&
        std::ranges::none_of(node.uses, is_own_function))
      names.push_back(format::readable_name(node.definition.name));
  }
  return names;
}

format::source_package with_only_kernel(format::source_package source, std::string_view kernel) {
  for (source_file& file : source.files)
    file.text = without_other_kernels(file.text, format::base_name(kernel));
  source.instantiations.clear();
  if (const std::string_view name = format::without_parameters(kernel); name.ends_with('>'))
    source.instantiations.emplace_back(name);
  return source;
}

}  // namespace cudacompat::load
