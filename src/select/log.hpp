#pragma once

#include <cstdio>

#include "common/failure.hpp"
#include "select/settings.hpp"
#include "system/process.hpp"

namespace cudacompat::load {

/// Passes lines to the app's callback and, under CUDACOMPAT_LOG, to stderr.
class logger {
 public:
  logger(const detail::settings& settings, std::string_view bundle)
      : sink_(settings.log), bundle_(bundle) {
    const std::string wanted = system::environment("CUDACOMPAT_LOG");
    prints_ = !wanted.empty() && wanted != "0" && wanted != "off";
  }

  /// `make_line` is called only if someone listens.
  template <class MakeLine>
  void operator()(const MakeLine& make_line) const {
    if (!sink_ && !prints_) return;
    const std::string line = printable(cat(bundle_, bundle_.empty() ? "" : ": ", make_line()));
    if (prints_) std::fprintf(stderr, "cudacompat: %s\n", line.c_str());
    if (sink_) sink_(line);
  }

 private:
  const detail::callback<void, std::string_view>& sink_;
  std::string_view bundle_;
  bool prints_;
};

inline void log_failure(const options& options, const error& failed) noexcept {
  ignoring_failure([&] {
    logger(detail::options_access::settings_of(options), "")([&] { return failed.message(); });
  });
}

}  // namespace cudacompat::load
