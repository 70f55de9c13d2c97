#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace cudacompat::cli {

/// What one run of a tool gave.
struct tool_result {
  std::string output;
  std::string log = {};
  std::vector<std::filesystem::path> files_read = {};
};

/// Lets a build skip the runs of nvcc, ptxas and NVRTC that its last one made. It keeps only what
/// the tools gave, so a bundle has the same bytes with it and without. Safe to share.
class earlier_results {
 public:
  /// With no folder, nothing is kept.
  explicit earlier_results(std::filesystem::path folder = {});

  /// The kept result of `recipe`, if none of the files that it read has changed; else that of
  /// `run`. The recipe spells out every other input.
  tool_result get(std::string_view recipe, const std::function<tool_result()>& run);

  /// Removes the results that this build has not asked for, and no other file.
  void drop_unused() const;

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::set<std::filesystem::path> used_;
};

/// Changes whenever the file does, as far as a build system can tell.
std::string stamp_of(const std::filesystem::path& file);

}  // namespace cudacompat::cli
