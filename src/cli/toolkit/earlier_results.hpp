#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <string>

namespace cudacompat::cli {

/// What one run of a tool gave.
struct tool_result {
  bool succeeded;
  std::string log;
  std::string output = {};
};

/// Lets a build skip the runs of nvcc, ptxas and NVRTC that its last one made. A result is found by
/// the content of its input, so a bundle has the same bytes with this and without. Safe to share.
class earlier_results {
 public:
  /// With no folder, nothing is kept.
  explicit earlier_results(std::filesystem::path folder = {});

  /// The kept result of `recipe`, else that of `run`, which is kept if it succeeded. The recipe
  /// spells out the tool and all that it reads.
  tool_result get(std::string_view recipe, const std::function<tool_result()>& run);

  /// Removes the results that this build has not asked for, and no other file.
  void drop_unused() const;

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::set<std::filesystem::path> used_;
};

/// Stands for a tool in a recipe: its path, size and time.
std::string stamp_of(const std::filesystem::path& tool);

}  // namespace cudacompat::cli
