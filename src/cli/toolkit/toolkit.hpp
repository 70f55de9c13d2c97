#pragma once

#include <cudacompat/architecture.hpp>
#include <cudacompat/version.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "cli/toolkit/earlier_results.hpp"

namespace cudacompat::cli {

/// A CUDA toolkit, as its own nvcc describes it.
struct toolkit {
  /// `place` is its folder, or its nvcc. `nvcc_options` decide those of ptxas.
  toolkit(const std::filesystem::path& place, const std::vector<std::string>& nvcc_options);

  /// For checking PTX alone. On Windows nvcc tells nothing without Visual Studio, so it is asked
  /// only if there is no ptxas beside it.
  static toolkit for_ptxas(const std::filesystem::path& place);

  bool builds(architecture target) const;

  /// Every plain target that it builds, lowest first. Tegra's only if asked for.
  std::vector<architecture> targets(bool with_tegra = false) const;

  /// Whether a file in one of `include_directories` is the toolkit's. Debian puts them among the
  /// system's.
  bool owns_header(const std::filesystem::path& file) const;

  /// A cubin. Fails with the log of ptxas; adds any warnings to `log`.
  std::string assemble(std::string_view ptx, architecture target, std::string& log) const;

  /// Only parses: nothing if it takes the PTX, else its complaints.
  std::optional<std::string> check(std::string_view ptx, architecture target) const;

  std::filesystem::path nvcc;
  std::filesystem::path ptxas;
  cuda_version version;
  std::vector<std::filesystem::path> include_directories;
  bool shares_include_directory = false;
  bool hashes_source_path = false;  ///< Into internal symbols. Older ones use only its name.
  std::vector<std::string> ptxas_options;
  std::string identity;  ///< Changes with its programs, and with what they are told.
  std::shared_ptr<earlier_results> earlier = std::make_shared<earlier_results>();

 private:
  toolkit() = default;
};

/// Every plain target that a toolkit of this version builds, lowest first.
std::vector<architecture> targets_of(cuda_version version, bool with_tegra);

/// Each copy of a toolkit's program on PATH or in a usual toolkit folder, as it was found.
std::vector<std::filesystem::path> find_programs(const char* name,
                                                 const std::filesystem::path& root = "/");

/// The named toolkits, the newest first; with no names, the preferred one if there is any.
std::vector<toolkit> open_toolkits(const std::vector<std::string>& places,
                                   const std::vector<std::string>& nvcc_options);
/// Likewise, each as `toolkit::for_ptxas` gives it.
std::vector<toolkit> open_assemblers(const std::vector<std::string>& places);

}  // namespace cudacompat::cli
