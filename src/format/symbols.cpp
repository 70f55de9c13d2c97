#include "format/symbols.hpp"

#include "common/text.hpp"

namespace cudacompat::format {

bool is_compiler_data(std::string_view symbol, std::uint64_t size) {
  for (const char* prefix : {"$str", "__cudart_", "__unnamed_", "__const_$", "__nv_reservedSMEM"}) {
    if (starts_with(symbol, prefix)) return true;
  }
  // The empty function objects of cuda::std and Thrust.
  return size == 1 && starts_with(symbol, "_ZN") &&
         (contains(symbol, "4cuda") || contains(symbol, "6thrust"));
}

bool is_toolkit_artefact(std::string_view kernel) {
  return starts_with(kernel, "_ZN3cub") && contains(kernel, "11EmptyKernelIvE");
}

}  // namespace cudacompat::format
