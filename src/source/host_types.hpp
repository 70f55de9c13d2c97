#pragma once

#include <cudacompat/bundle.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "format/bundle/source_package.hpp"

// NVRTC has no host compiler. These give it the types and macros of the one that built the library.
namespace cudacompat::load {

/// The typedefs of <stdint.h>.
std::string integer_typedefs();
/// NAME=VALUE, as in <stdint.h> and <limits.h>.
std::vector<std::string> integer_macros();
std::vector<std::string> limit_macros();
/// Those that the compiler defines by itself.
std::vector<std::string> predefined_macros();

/// Toolkit headers that declare those types for NVRTC, where `int64_t` is always `long long`.
inline constexpr const char* headers_with_own_integers[] = {
    "cuda/std/cstdint", "cuda/std/__cuda/cstdint_prelude.h", "cuda_pipeline_helpers.h",
    "cuda_awbarrier_helpers.h"};

/// Such a header, with the host's types in place of its own.
std::string with_host_integers(std::string_view header);

/// Those of the macros, each NAME=VALUE, that the source's own files or definitions name.
std::vector<std::string> macros_named_by(const format::source_package& source,
                                         const std::vector<std::string>& macros);

}  // namespace cudacompat::load
