#pragma once

#include <string_view>

namespace cudacompat::format {

/// Roughly how many letters demangling would give, found in linear time. It knows the grammar of
/// names and types, and takes expressions for plain letters.
double estimate_demangled_size(std::string_view symbol);

}  // namespace cudacompat::format
