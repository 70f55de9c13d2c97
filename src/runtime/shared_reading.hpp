#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace cudacompat::runtime {

/// A value that is quick to read from one thread, but slow from many, since the driver takes a
/// lock. Threads that want it at once share a reading. Each gets one that began after it asked, so
/// none gets a stale value.
class shared_reading {
 public:
  /// `read` must not throw.
  template <class Read>
  int get(const Read& read) {
    constexpr int waits_before_yielding = 64;
    std::uint64_t step = step_.load();
    const std::uint64_t wanted = (step + 3) & ~std::uint64_t{1};
    for (int waits = 0; step < wanted; step = step_.load()) {
      if (step % 2 == 0 && step_.compare_exchange_strong(step, step + 1)) {
        value_.store(read(), std::memory_order_relaxed);
        step_.store(step + 2, std::memory_order_release);
      } else if (++waits > waits_before_yielding) {
        std::this_thread::yield();
      } else {
        stand_back();
      }
    }
    return value_.load(std::memory_order_relaxed);
  }

 private:
  /// For about as long as a few readings take. Each look at `step_` would slow the reader down.
  static void stand_back() {
    const auto until = std::chrono::steady_clock::now() + std::chrono::nanoseconds(500);
    while (std::chrono::steady_clock::now() < until) {
    }
  }

  std::atomic<std::uint64_t> step_{0};  ///< Odd while a reading is under way.
  std::atomic<int> value_{0};
};

}  // namespace cudacompat::runtime
