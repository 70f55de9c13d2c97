#pragma once

#include "cli/pack/project.hpp"
#include "cli/toolkit/targets.hpp"
#include "format/bundle/build.hpp"

namespace cudacompat::cli {

/// One source, compiled with -rdc.
struct relocatable_source {
  format::build ptx;   ///< In one part.
  std::string object;  ///< For the device linker: a cubin, or under -dlto a fatbin of LTO-IR.
};

/// The builds that `target` asks for: the cubin that nvcc links, and the PTX of all sources in one
/// part, which is linked when it is loaded. Fails with the linker's log.
///
/// PTX that needs a library, as dynamic parallelism does, is left out with a note. That is a
/// failure if there is no cubin either.
std::vector<format::build> link_sources(const project& work, const build_target& target,
                                        const std::vector<relocatable_source>& sources);

/// Fails on PTX that declares what neither it nor the driver defines.
void check_is_linked(const format::build& code, const std::vector<toolkit>& toolkits);

}  // namespace cudacompat::cli
