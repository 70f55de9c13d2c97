#pragma once

#include "load/instance.hpp"
#include "load/request.hpp"
#include "load/workers.hpp"

// From what is wanted to the parts that hold it, and from there to loaded code.
namespace cudacompat::load {

/// Where the wanted kernel is in a program, if it is there at all.
std::optional<format::entry_record> find_entry(const program& from, const request& wanted);

/// Every part, with every kernel.
void claim_everything(program& from, std::vector<part_claim>& claims);

/// Loads the parts, in parallel, and resolves their kernels.
void load_claims(std::vector<part_claim>& claims, const context& home, progress* watcher);

}  // namespace cudacompat::load
