#pragma once

#include <cudacompat/candidate.hpp>

#include "format/bundle/build.hpp"
#include "format/bundle/source_package.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {

/// What to make of a source beyond what it was packed with.
struct specialisation {
  std::vector<std::string> definitions = {};
  std::string late_kernel = {};  ///< A template kernel that was not built ahead.
  std::string only_kernel = {};  ///< The readable name of a kernel to compile without the others.
};

/// Has the NVRTC of `candidate` make its code. PTX comes split, and restamped if `candidate` says
/// so. Throws a `refusal` with the compiler's log, or if a kernel cannot be compiled alone.
format::build compile_source(const format::source_package& whole, const specialisation& extra,
                             const candidate& candidate, const progress* watcher = nullptr);

/// Fails unless `name` has only what a template-id can have, since it goes into source code.
void check_instantiation(std::string_view name);

}  // namespace cudacompat::load
