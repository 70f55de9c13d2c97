#pragma once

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

/// One for each part of the file's path that fits one of the patterns, or that has an SM or a CUDA
/// version in it, as "kernel_sm_86.cubin" and "cuda_v12" do; the outermost first. Packages are
/// alternatives only by a pattern. A set may turn out to have one member.
std::vector<alternative> alternatives_of(const input_file& input,
                                         const std::vector<std::string>& patterns);

}  // namespace cudacompat::cli
