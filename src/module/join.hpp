#pragma once

#include <functional>

#include "module/module_state.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {

/// Appends every part of the loader, with every kernel.
void need_every_part(variant_loader& loader, std::vector<needed_part>& parts);

/// The one way for code to enter a module. Loads the parts and what they import, in parallel, and
/// resolves their kernels. `approve` then gives the report to keep with them, or null to give them
/// up, in which case the result is false. Throws a `refusal` if they cannot load or join.
bool join_module(module_state& module, std::vector<needed_part>& parts, architecture target,
                 progress* watcher, const std::function<std::shared_ptr<const report>()>& approve);

}  // namespace cudacompat::load
