#include "system/driver_symbols.hpp"

#include "common/text.hpp"

namespace cudacompat::system {

cuda_version first_driver_with(std::string_view symbol) {
  if (symbol.ends_with("_ptsz") || symbol.ends_with("_ptds")) symbol.remove_suffix(5);
  if (!take_prefix(symbol, "cu")) return {};
  const std::string listed = cat(symbol, ' ');
  for (const driver_symbols& row : later_driver_symbols) {
    for (std::size_t at = 0; (at = row.names.find(listed, at)) != std::string_view::npos; ++at) {
      if (at == 0 || row.names[at - 1] == ' ') return row.since;
    }
  }
  return {};
}

}  // namespace cudacompat::system
