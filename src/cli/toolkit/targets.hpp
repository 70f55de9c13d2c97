#pragma once

#include <string>
#include <vector>

#include "cli/toolkit/toolkit.hpp"

namespace cudacompat::cli {

/// One compile of every source, and what to keep of it.
struct build_target {
  const toolkit* tools;
  architecture target;
  bool cubin;
  bool ptx;
};

/// From a list spelt as in CMAKE_CUDA_ARCHITECTURES; each goes to the newest toolkit that builds
/// it. An empty list gives a cubin for each major, and PTX for each toolkit's lowest architecture.
std::vector<build_target> plan_targets(const std::vector<std::string>& architectures,
                                       const std::vector<toolkit>& toolkits);

/// The architectures that such a list names one by one, without -real or -virtual.
std::vector<architecture> listed_architectures(const std::vector<std::string>& architectures);

/// Fails on "all", "native" and their kin, which mean something only for a toolkit or a machine.
void refuse_keywords(const std::vector<std::string>& architectures);

}  // namespace cudacompat::cli
