#pragma once

#include "cli/pack/project.hpp"
#include "format/bundle/build.hpp"

namespace cudacompat::cli {

/// Stamps each part of each PTX build with the lowest ISA that it needs. A build with line info
/// stays for the drivers that take it, and gets a lowered copy without.
void widen_builds(std::vector<format::build>& builds, const project& work);

}  // namespace cudacompat::cli
