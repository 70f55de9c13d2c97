#pragma once

#include <cudacompat/machine.hpp>

#include "cli/pack/includes.hpp"

namespace cudacompat::cli {

/// The source with only those of the user's headers that NVRTC reads, for any GPU, with the
/// project's definitions and with each of its run-time ones. `host_macros` are all that there are.
format::source_package package_for_nvrtc(const project& work, const source_unit& source,
                                         const toolkit& tools, const nvrtc_info& nvrtc,
                                         const std::vector<std::string>& host_macros);

}  // namespace cudacompat::cli
