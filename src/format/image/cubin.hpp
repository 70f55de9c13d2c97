#pragma once

#include <cudacompat/image.hpp>

#include <string_view>

#include "format/image/driver_needs.hpp"
#include "format/image/symbols.hpp"

namespace cudacompat::format {

bool is_cubin(std::string_view bytes);

/// The target and toolkit, from any of the three header layouts.
image describe_cubin(std::string_view bytes);

/// Fails unless all that the file points at lies inside it: the driver is given no size. Returns
/// the cubin's own size, beyond which `bytes` may go on.
std::size_t check_cubin_extents(std::string_view bytes);

/// Checks the extents too.
symbol_table read_cubin_symbols(std::string_view bytes, artefacts toolkits = artefacts::dropped);

/// The highest of its kernels'. The result is `{}` if any driver of its toolkit's major will do.
driver_need read_cubin_need(std::string_view bytes);

/// Whether it is an input of the device linker, which no driver loads.
bool is_unlinked_cubin(std::string_view bytes);

}  // namespace cudacompat::format
