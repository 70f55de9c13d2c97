#pragma once

#include <cudacompat/bundle.hpp>

#include <string>
#include <vector>

namespace cudacompat::format {

/// One source with all that NVRTC needs to compile it: the content of a source part.
struct source_package {
  std::vector<source_file> files;  ///< The source, then the user's headers.
  std::vector<source_file> toolkit_headers = {};
  std::vector<std::string> options = {};      ///< Spelt as for nvcc; only those that NVRTC needs.
  std::vector<std::string> definitions = {};  ///< NAME=VALUE.
  std::vector<std::string> instantiations = {};
  bool carries_includes = true;  ///< Else it may use the headers installed beside NVRTC.
  /// NAME=VALUE: what nvcc's host compiler defines before the source starts, and the files name.
  std::vector<std::string> host_macros = {};
  std::vector<std::string> pre_includes = {};  ///< Names among the files.
  /// Readable names of those that can be compiled without the others.
  std::vector<std::string> separable_kernels = {};
};

std::string write_source_package(const source_package& source);
source_package read_source_package(std::string_view bytes);

/// Whether the user's files have `name` as a whole word.
bool mentions(const source_package& source, std::string_view name);

}  // namespace cudacompat::format
