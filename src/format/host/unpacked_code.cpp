#include "format/host/unpacked_code.hpp"

#include <algorithm>

#include "format/image/cubin.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {

std::vector<std::string> kernel_symbols(code_kind kind, std::string_view bytes) {
  std::vector<std::string> symbols;
  if (kind == code_kind::ptx) {
    const std::string text = clean_ptx(bytes);
    for (const std::string_view symbol : read_ptx_kernels(text)) symbols.emplace_back(symbol);
  } else {
    for (kernel_symbol& kernel : read_cubin_symbols(bytes).kernels)
      symbols.push_back(std::move(kernel.symbol));
  }
  return symbols;
}

bool is_unlinked(code_kind kind, std::string_view bytes) {
  return kind == code_kind::ptx ? !unresolved_symbols(clean_ptx(bytes)).empty()
                                : is_unlinked_cubin(bytes);
}

bool has_variables(code_kind kind, std::string_view bytes) {
  if (kind != code_kind::ptx) return !read_cubin_symbols(bytes).variables.empty();
  const std::string text = clean_ptx(bytes);
  const std::vector<ptx_statement> all = read_ptx_statements(text);
  return std::ranges::any_of(all, [](const ptx_statement& each) {
    return each.is_data() && each.defines && !is_compiler_data(each.name, each.size);
  });
}

}  // namespace cudacompat::format
