#pragma once

#include "load/registry.hpp"
#include "simulated_driver/control.hpp"
#include "support/support.hpp"

namespace test {

/// A new process on a made-up machine, with an empty cache and only the toolkit's own NVRTC.
/// No handle may outlive it.
class simulated_machine {
 public:
  explicit simulated_machine(const std::string& machine = "") { restart(machine); }
  simulated_machine(const simulated_machine&) = delete;
  simulated_machine& operator=(const simulated_machine&) = delete;
  ~simulated_machine() { cc::load::forget_everything(); }

  /// As if the app were started again, perhaps on another machine, with the same cache.
  static void restart(const std::string& machine = "") {
    cc::load::forget_everything();
    simulated_reset(machine.c_str());
  }

  std::vector<fs::path> cache_files() const {
    return cc::system::list_folder(fs::u8path(files / "cache"));
  }

  sandbox files;

 private:
  scoped_environment cache_{"CUDACOMPAT_CACHE_DIR", files / "cache"};
  scoped_environment nvrtc_{"CUDACOMPAT_NVRTC", TEST_TOOLKIT_DIR};
  scoped_environment search_{"CUDACOMPAT_NVRTC_SEARCH", "off"};
};

/// Drivers with and without cuCtxGetId and libraries.
inline constexpr const char* old_and_new_drivers[] = {"cuda=11040 gpus=86", "gpus=86"};

/// Collects a selection's log.
struct log_lines {
  cc::options options(const cc::options& base = {}) {
    return base.log([this](std::string_view line) { text += cat(line, '\n'); });
  }
  bool has_compiled() const { return cc::contains(text, "compiling"); }

  std::string text;
};

}  // namespace test
