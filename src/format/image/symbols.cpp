#include "format/image/symbols.hpp"

#include "common/text.hpp"
#include "format/names/names.hpp"

namespace cudacompat::format {

bool is_compiler_data(std::string_view symbol, std::uint64_t size) {
  for (const char* prefix : {"$str", "__cudart_", "__unnamed_", "__const_$", "__nv_reservedSMEM"}) {
    if (starts_with(symbol, prefix)) return true;
  }
  // The empty function objects of cuda::std and Thrust.
  if (size != 1) return false;
  const std::string name = readable_name(symbol);
  return starts_with(name, "cuda::std::") || starts_with(name, "thrust::");
}

bool is_toolkit_artefact(std::string_view kernel) {
  return starts_with(kernel, "_ZN3cub") && contains(kernel, "11EmptyKernelIvE");
}

}  // namespace cudacompat::format
