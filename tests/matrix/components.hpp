#pragma once

#include <cudacompat/driver_table.hpp>

#include "support/packing.hpp"

namespace test {

/// One of the real old components that `./dev test --matrix` fetches. A missing one is a failure.
inline std::string component(std::string_view name) {
  std::string path = cat(TEST_COMPONENTS_DIR, '/', name);
  REQUIRE_MESSAGE(fs::exists(path), path, " is missing");
  return path;
}

struct old_driver {
  const char* folder;
  cc::cuda_version cuda;

  std::string library(std::string_view name) const {
    return component(cat("drivers/usr/lib/x86_64-linux-gnu/nvidia/", folder, '/', name));
  }

  cc::ptx_version isa() const { return cc::release_of(cuda).ptx; }

  /// With its real JIT. The options are separated by spaces.
  program_run compile(cc::architecture gpu, const std::string& file,
                      std::string_view options = {}) const {
    std::vector<std::string> arguments = {library("libnvidia-ptxjitcompiler.so.1"), cat(gpu), file};
    for (const std::string_view each : cc::split(options, " ")) arguments.emplace_back(each);
    return run(TEST_OLD_JIT, arguments);
  }
};

inline constexpr old_driver old_drivers[] = {{"tesla-470", {11, 4}}, {"current", {12, 2}}};

}  // namespace test
