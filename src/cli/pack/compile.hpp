#pragma once

#include "cli/pack/project.hpp"
#include "cli/toolkit/targets.hpp"
#include "format/bundle/build.hpp"

namespace cudacompat::cli {

/// What all the builds of one source have.
struct source_contents {
  std::vector<format::kernel_symbol> kernels;
  std::string glossary;
  std::set<std::string> templates;  ///< The kernel templates in the user's own files.
};

struct compiled_targets {
  std::vector<format::build> builds;

  std::vector<source_contents> sources;
};

/// Each source is compiled once for each target, to PTX; that is split, and the cubins are
/// assembled from the pieces. Under -rdc the sources are linked instead. The PTX that is kept is
/// widened.
compiled_targets compile_targets(const project& work, const std::vector<build_target>& targets);

/// Adds the kernels of `made` to those of its source. Fails, as a linker would, if another source
/// has one of them and it is neither a template nor internal.
void note_kernels(const project& work, std::size_t source, const format::build& made,
                  std::vector<source_contents>& sources);

/// Tells of each kernel template that has made no code.
void note_unbuilt_templates(const project& work, const compiled_targets& built, bool embeds_source);

}  // namespace cudacompat::cli
