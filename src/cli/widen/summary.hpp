#pragma once

#include "cli/widen/widen.hpp"
#include "cli/widen/widened_file.hpp"

namespace cudacompat::cli {

/// What was done and what remains, as text or as JSON. Returns how much PTX stays too new.
std::size_t print_widening(const widen_arguments& arguments,
                           const std::vector<widened_file>& files);

}  // namespace cudacompat::cli
