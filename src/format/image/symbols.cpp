#include "format/image/symbols.hpp"

#include "common/text.hpp"
#include "format/names/names.hpp"

namespace cudacompat::format {

linkage linkage_of(std::string_view kernel, bool is_visible, bool names_variables) {
  if (!kernel.starts_with("_Z")) return linkage::external;
  if (!is_visible || kernel.contains("_GLOBAL__N_")) return linkage::internal;
  if (!without_parameters(outline_of(kernel)).ends_with(">")) return linkage::external;
  return names_variables ? linkage::internal : linkage::instance;
}

bool is_string_literal(std::string_view symbol) {
  return symbol.starts_with("$str") || symbol.starts_with("__unnamed_");
}

bool is_compiler_table(std::string_view symbol) {
  return symbol.starts_with("__cudart_") || symbol.starts_with("__const_$");
}

bool is_compiler_data(std::string_view symbol, std::uint64_t size) {
  if (is_string_literal(symbol) || is_compiler_table(symbol)) return true;
  if (symbol.starts_with("__nv_reservedSMEM")) return true;
  if (size != 1) return false;
  const std::string name = readable_name(symbol);
  return name.starts_with("cuda::std::") || name.starts_with("thrust::");
}

bool is_toolkit_artefact(std::string_view kernel) {
  return kernel.starts_with("_ZN3cub") && kernel.contains("11EmptyKernelIvE");
}

}  // namespace cudacompat::format
