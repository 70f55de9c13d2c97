#pragma once

#include "cli/pack/project.hpp"

namespace cudacompat::cli {

/// A variable of this name and a number points at each of a source's instantiations.
inline constexpr std::string_view instance_prefix = "cudacompat_instance_";

/// What nvcc's preprocessor makes of a source, given `options`; the files that it read become
/// dependencies. It is the same text on every run, and its strings hold no build path.
tool_result preprocess(const project& work, const source_unit& source, const toolkit& tools,
                       std::vector<std::string> options);

}  // namespace cudacompat::cli
