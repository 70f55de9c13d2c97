#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/bundle/source_package.hpp"

// NVRTC optimises every kernel of a source, whichever is wanted. So the first to be selected is
// compiled without the others, where nothing could show the difference.
namespace cudacompat::load {

/// A source with no more kernels is quickest compiled whole, and straight to a cubin.
inline constexpr std::size_t few_kernels = 8;

/// The readable names of the kernels that nothing else in this PTX has a bearing on, since they
/// call no function of the source. Nothing if it has a variable, through which any kernel could.
std::optional<std::vector<std::string>> separable_kernels(std::string_view ptx);

/// The source on the same lines, less the other kernels' code where the text shows its extent.
format::source_package with_only_kernel(format::source_package source, std::string_view kernel);

}  // namespace cudacompat::load
