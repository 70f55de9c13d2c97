#pragma once

#include "module/module_state.hpp"
#include "select/request.hpp"
#include "system/workers.hpp"

// From what is wanted to the parts that hold it, and from there to loaded code.
namespace cudacompat::load {

/// Where the wanted kernel is in a program, if it is there at all.
std::optional<format::entry_record> find_entry(const variant_loader& from, const request& wanted);

/// Every part, with every kernel.
void need_every_part(variant_loader& from, std::vector<needed_part>& parts);

/// Loads the parts, in parallel, and resolves their kernels.
void load_parts(std::vector<needed_part>& parts, const load::context& context, progress* watcher);

}  // namespace cudacompat::load
