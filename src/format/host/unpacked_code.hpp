#pragma once

#include <cudacompat/image.hpp>

#include <string>
#include <string_view>
#include <vector>

// Questions about a cubin or PTX, whichever it is.
namespace cudacompat::format {

/// The symbols of the kernels in an unpacked cubin or PTX.
std::vector<std::string> kernel_symbols(code_kind kind, std::string_view bytes);

/// Whether an unpacked cubin or PTX needs a device link before any driver loads it.
bool is_unlinked(code_kind kind, std::string_view bytes);

/// Whether an unpacked cubin or PTX defines a variable that the host could ask for.
bool has_variables(code_kind kind, std::string_view bytes);

}  // namespace cudacompat::format
