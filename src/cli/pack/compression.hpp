#pragma once

#include <string>
#include <string_view>

#include "cli/pack/project.hpp"

namespace cudacompat::cli {

/// The bundle `plain`, which `write_bundle` has made, with its parts compressed against each other
/// and its index in compressed pages. Damage to one kind of code never spreads to another, so PTX
/// can stand in for a cubin.
std::string compressed_bundle(std::string_view plain, const project& work);

}  // namespace cudacompat::cli
