#pragma once

#include "cli/pack/project.hpp"
#include "cli/toolkit/targets.hpp"
#include "format/bundle/build.hpp"

namespace cudacompat::cli {

struct compiled_targets {
  std::vector<format::build> builds;

  /// The kernels of each source. Fails if two sources have one name.
  std::vector<std::vector<format::kernel_symbol>> kernels;
};

/// Each source is compiled once for each target, to PTX; that is split, and the cubins are
/// assembled from the pieces. The PTX that is kept is widened.
compiled_targets compile_targets(const project& work, const std::vector<build_target>& targets);

/// Adds the kernels of `made` to those of its source, unless another source has one of their names.
void note_kernels(const project& work, std::size_t source, const format::build& made,
                  std::vector<std::vector<format::kernel_symbol>>& kernels);

}  // namespace cudacompat::cli
