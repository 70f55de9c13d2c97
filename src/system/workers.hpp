#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace cudacompat::load {

/// Calls `work(0)` on this thread, and the rest up to `work(count - 1)` on it and on others that
/// last only for the call.
///
/// The helpers of all calls together stay within the cores that the process may use, and at most
/// `most_threads` take part unless that is 0. The first exception stops new work and is thrown
/// again here.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work,
                  unsigned most_threads = 0);

/// Shared between background work and its owner.
struct progress {
  std::atomic<bool> cancelled{false};
  std::atomic<std::size_t> done{0};
  std::atomic<std::size_t> total{0};

  /// Fails with `errc::cancelled` if it is.
  void check() const;
};

}  // namespace cudacompat::load
