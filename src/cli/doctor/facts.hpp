#pragma once

#include <cudacompat/error.hpp>
#include <filesystem>
#include <map>
#include <optional>

namespace cudacompat::cli {

struct installed_toolkit {
  std::filesystem::path nvcc;  ///< As it was found, which may be a link.
  cuda_version version;
  bool finds_profile = false;
  bool has_libdevice = false;
};

struct installed_profiler {
  std::filesystem::path path;  ///< nvprof, or the CUPTI library.
  bool is_nvprof;
  cuda_version version;
  std::vector<std::string> missing_libraries = {};
};

/// What doctor sees, before it draws any conclusion.
struct machine_facts {
  /// `root` is where /proc, /sys, /dev and the usual toolkit folders are.
  explicit machine_facts(const std::filesystem::path& root);

  std::string library;          ///< The driver's, if one was opened.
  std::string library_release;  ///< "580.65.06", from its file name.
  std::string module_release;   ///< The kernel module's.
  std::string shadowing_32_bit_library;
  std::string foreign_jit_library;  ///< One of another release, that the loader would find.
  bool is_wsl = false;
  std::optional<error> start_error;
  machine host;
  bool has_jit_library = true;
  bool has_uvm_device = true;
  int gpus_on_bus = 0;
  std::vector<installed_toolkit> toolkits;
  std::vector<installed_profiler> profilers;
  std::map<std::string, std::string> settings;
};

}  // namespace cudacompat::cli
