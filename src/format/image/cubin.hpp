#pragma once

#include <cudacompat/image.hpp>

#include <string_view>

#include "format/image/symbols.hpp"

namespace cudacompat::format {

bool is_cubin(std::string_view bytes);

/// The target and toolkit, from any of the three header layouts.
image describe_cubin(std::string_view bytes);

/// Fails unless all that the file points at lies inside it: the driver is given no size.
void check_cubin_extents(std::string_view bytes);

/// Checks the extents too.
symbol_table read_cubin_symbols(std::string_view bytes, artefacts toolkits = artefacts::dropped);

}  // namespace cudacompat::format
