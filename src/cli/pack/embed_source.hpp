#pragma once

#include "cli/pack/compile.hpp"

namespace cudacompat::cli {

/// Adds the sources to `built`, with one set of headers for each toolkit if they need any. Each is
/// compiled once with that toolkit's NVRTC, so that its author meets its errors.
void embed_sources(const project& work, const std::vector<build_target>& targets,
                   compiled_targets& built);

}  // namespace cudacompat::cli
