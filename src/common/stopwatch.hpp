#pragma once

#include <chrono>

namespace cudacompat {

/// Runs from when it is made.
class stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(clock::now() - start_).count();
  }

 private:
  using clock = std::chrono::steady_clock;

  clock::time_point start_ = clock::now();
};

}  // namespace cudacompat
