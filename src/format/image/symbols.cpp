#include "format/image/symbols.hpp"

#include "common/text.hpp"
#include "format/names/names.hpp"

namespace cudacompat::format {

linkage linkage_of(std::string_view kernel, bool is_visible, bool names_variables) {
  if (!starts_with(kernel, "_Z")) return linkage::external;
  if (!is_visible || contains(kernel, "_GLOBAL__N_")) return linkage::internal;
  if (!ends_with(without_parameters(outline_of(kernel)), ">")) return linkage::external;
  return names_variables ? linkage::internal : linkage::instance;
}

bool is_string_literal(std::string_view symbol) {
  return starts_with(symbol, "$str") || starts_with(symbol, "__unnamed_");
}

bool is_compiler_table(std::string_view symbol) {
  return starts_with(symbol, "__cudart_") || starts_with(symbol, "__const_$");
}

bool is_compiler_data(std::string_view symbol, std::uint64_t size) {
  if (is_string_literal(symbol) || is_compiler_table(symbol)) return true;
  if (starts_with(symbol, "__nv_reservedSMEM")) return true;
  if (size != 1) return false;
  const std::string name = readable_name(symbol);
  return starts_with(name, "cuda::std::") || starts_with(name, "thrust::");
}

bool is_toolkit_artefact(std::string_view kernel) {
  return starts_with(kernel, "_ZN3cub") && contains(kernel, "11EmptyKernelIvE");
}

}  // namespace cudacompat::format
