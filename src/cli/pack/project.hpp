#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "cli/toolkit/toolkit.hpp"

namespace cudacompat::cli {

struct source_unit {
  std::filesystem::path path;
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
  std::vector<source_unit> sources;
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> definitions;  ///< NAME=VALUE, sorted.
  std::vector<std::string> nvcc_options;
  int max_registers = 0;
  std::vector<toolkit> toolkits;             ///< The newest first.
  std::shared_ptr<earlier_results> earlier;  ///< The toolkits share it.
  unsigned jobs = 0;
  mutable build_notes notes;
};

}  // namespace cudacompat::cli
