#pragma once

#include "select/registry.hpp"
#include "simulated_driver/control.hpp"
#include "support/own_cache.hpp"

namespace test {

/// A new process on a made-up machine, with an empty cache and only the toolkit's own NVRTC.
/// No handle may outlive it.
class simulated_machine {
 public:
  explicit simulated_machine(const std::string& machine = "") { restart(machine); }
  simulated_machine(const simulated_machine&) = delete;
  simulated_machine& operator=(const simulated_machine&) = delete;
  ~simulated_machine() { forget_everything(); }

  /// As if the app were started again, perhaps on another machine, with the same cache.
  static void restart(const std::string& machine = "") {
    forget_everything();
    simulated_reset(machine.c_str());
  }

  static void restart(cc::cuda_version driver, int sm) {
    restart(cat("cuda=", driver.major * 1000 + driver.minor * 10, " gpus=", sm));
  }

  std::vector<fs::path> cache_files() const { return files.cache_files(); }

  own_cache files;

 private:
  static void forget_everything() {
    cc::load::forget_modules();
    cc::load::context::forget_all();
    cc::system::driver::forget();
  }
};

/// It becomes the current one.
inline void* new_context() {
  void* context = nullptr;
  if (cuInit(0) + cuCtxCreate_v2(&context, 0, 0) != 0) std::abort();
  return context;
}

/// Drivers with and without cuCtxGetId and libraries.
inline constexpr const char* old_and_new_drivers[] = {"cuda=11040 gpus=86", "gpus=86"};

/// Collects a selection's log.
struct log_lines {
  cc::options options(const cc::options& base = {}) {
    return base.log([this](std::string_view line) { text += cat(line, '\n'); });
  }
  bool has_compiled() const { return text.contains("compiling"); }

  std::string text;
};

}  // namespace test
