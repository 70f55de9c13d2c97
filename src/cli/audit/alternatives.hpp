#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/inputs/input_files.hpp"

namespace cudacompat::cli {

/// Whether all of `name` fits the pattern, in which * stands for any text.
bool matches(std::string_view pattern, std::string_view name);

/// A file's place among files or folders of which a program uses only one.
struct alternative {
  std::string set;     ///< The same for all of them: a path in which * stands for what differs.
  std::string member;  ///< The path of the file, or of the folder that it comes with.
};

/// By the first of the patterns that fits the name of the file or of a folder above it. Otherwise
/// by an SM or a CUDA version in such a name: "kernel_sm_86.cubin", "cuda_v12/libx.so". A set may
/// turn out to have one member.
std::optional<alternative> alternative_of(const input_file& input,
                                          const std::vector<std::string>& patterns);

}  // namespace cudacompat::cli
