#pragma once

#include <map>

#include "cli/pack/project.hpp"

namespace cudacompat::cli {

/// A variable of this name and a number points at each of a source's instantiations.
inline constexpr std::string_view instance_prefix = "cudacompat_instance_";

enum class file_owner { user, toolkit, system };

/// What nvcc's preprocessor has made of a source. The text is the same on every run and in every
/// folder, since each file has a short name there in place of its path.
struct preprocessed_source {
  struct file {
    std::string path;
    file_owner owner;
  };

  /// A compiler's log, with paths again for the short names that start its lines.
  std::string with_paths(std::string_view log) const;

  std::string text;
  std::map<std::string, file, std::less<>> files;  ///< By short name.
};

/// The name in a line such as `# 12 "a.cu" 2`, as it is spelt there; empty for any other line.
std::string_view file_in_line_marker(std::string_view line);

/// What nvcc needs in every step, besides the project's definitions and includes.
std::vector<std::string> nvcc_options(const project& work, const toolkit& tools,
                                      architecture target);

/// The files that it reads become dependencies. Fails with nvcc's log.
preprocessed_source preprocess(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target);

/// The #define of each macro that there is when a source starts.
std::string predefinitions(const project& work, const toolkit& tools);

[[noreturn]] void nvcc_failed(const source_unit& source, const toolkit& tools, architecture target,
                              std::string_view log);

}  // namespace cudacompat::cli
