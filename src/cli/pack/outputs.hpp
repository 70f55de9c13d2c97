#pragma once

#include <filesystem>
#include <set>
#include <string_view>

#include "cli/pack/arguments.hpp"

namespace cudacompat::cli {

/// Fails unless the name can be that of a C++ variable and of a file.
void check_bundle_name(std::string_view name);

/// The bundle; if asked for, NAME.hpp, NAME.cpp and the object that embed it, and a Makefile rule.
void write_outputs(const pack_arguments& arguments, std::string_view bundle,
                   const std::set<std::filesystem::path>& dependencies);

}  // namespace cudacompat::cli
