#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

// The Makefile rule in which a compiler lists the files that it has read.

namespace cudacompat::cli {

std::string write_depfile(const std::filesystem::path& target,
                          const std::set<std::filesystem::path>& prerequisites);

/// The prerequisites.
std::vector<std::filesystem::path> read_depfile(std::string_view rule);

}  // namespace cudacompat::cli
