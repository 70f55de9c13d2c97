#pragma once

#include <string>
#include <string_view>

namespace cudacompat::cli {

/// An object file that defines `symbol` as these read-only bytes. Writing it takes no compiler, so
/// it is as quick for 100 MB as a copy, and works with MSVC, which has no `.incbin`.
///
/// `object_format` is elf-x86_64, elf-aarch64, elf-ppc64le, coff-x86_64 or coff-aarch64.
std::string make_object_file(std::string_view object_format, const std::string& symbol,
                             std::string_view bytes);

}  // namespace cudacompat::cli
