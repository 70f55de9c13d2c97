#pragma once

#include <set>
#include <string_view>

#include "cli/inputs/input_files.hpp"

// What a host file does with CUDA, as far as its symbols and strings show.
namespace cudacompat::cli {

/// Whether it links, names or is one of NVIDIA's libraries.
bool uses_cuda(const input_file& input);

/// Whether it is one of NVIDIA's libraries, which look after their own kernels.
bool is_nvidias(const input_file& input);

/// Whether it hands code to the driver by itself, from wherever it may get that.
bool loads_code(const input_file& input);

/// The libraries of NVIDIA's whose file names are among its strings, and of which it links no
/// version. The driver is not among them.
std::set<std::string_view> libraries_opened_by_name(const input_file& input);

}  // namespace cudacompat::cli
