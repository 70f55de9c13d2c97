#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "cli/pack/arguments.hpp"
#include "cli/toolkit/toolkit.hpp"
#include "source/compiler_options.hpp"

namespace cudacompat::cli {

struct source_unit {
  std::filesystem::path path;
  std::string name;  ///< As much of the path as tells it from the other inputs.
  std::vector<std::string> instantiations = {};
};

/// What the steps of `pack` report besides their results. Safe to share.
class build_notes {
 public:
  void depends_on(const std::filesystem::path& file);

  /// Shown once, however many architectures repeat it.
  void warn(const std::string& text);

  std::set<std::filesystem::path> dependencies() const;

 private:
  mutable std::mutex mutex_;
  std::set<std::filesystem::path> dependencies_;
  std::set<std::string> warnings_;
};

/// The sources of one bundle, and how to compile them. Paths are absolute.
struct project {
  /// Reads the options as nvcc would, with its environment and options files. Fails on an input
  /// that cannot be read, and on an option or a toolkit that cannot be used.
  explicit project(const pack_arguments& arguments);

  /// For each input that is no source, its path and its name.
  std::vector<source_unit> ready_images;
  std::vector<source_unit> sources;
  load::compiler_options options;
  /// Those of the options, in the order of the search.
  std::vector<std::filesystem::path> include_directories;
  /// NAME=VALUE. The app may pass them to `define`, so what they include is embedded too.
  std::vector<std::string> run_time_definitions;
  std::vector<toolkit> toolkits;             ///< The newest first.
  std::shared_ptr<earlier_results> earlier;  ///< The toolkits share it.
  unsigned jobs = 0;
  mutable build_notes notes;
};

}  // namespace cudacompat::cli
