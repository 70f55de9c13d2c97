#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>
#include <utility>

namespace cudacompat::runtime {

/// A value that is quick to read from one thread, but slow from many, since the driver takes a
/// lock. Threads that want it at once share a reading. Each gets one that began after it asked, so
/// none gets a stale value.
class shared_reading {
 public:
  /// `read` gives a byte, and must not throw.
  template <class Read>
  std::uint8_t get(const Read& read) {
    constexpr int waits_before_yielding = 64;
    // The lock is cheapest for the core that took it last. So a thread whose last answer came from
    // another leaves the reading to that one, for as long as it keeps at it.
    static thread_local bool is_following = false;
    std::uint64_t state = state_.load();
    const std::uint64_t wanted = (state / step + 3) / 2 * 2 * step;
    for (int waits = 0; state < wanted;) {
      const bool is_idle = state / step % 2 == 0;
      if (is_idle && !is_following && state_.compare_exchange_strong(state, state + step)) {
        const std::uint8_t value = read();
        state_.store((state / step + 2) * step + value, std::memory_order_release);
        return value;
      }
      if (++waits > waits_before_yielding) {
        std::this_thread::yield();
      } else {
        stand_back();
      }
      const std::uint64_t before = std::exchange(state, state_.load());
      is_following = state != before;
    }
    return static_cast<std::uint8_t>(state % step);
  }

 private:
  /// For about as long as a few readings take. Each look at `state_` would slow the reader down.
  static void stand_back() {
    const auto until = std::chrono::steady_clock::now() + std::chrono::nanoseconds(500);
    while (std::chrono::steady_clock::now() < until) {
    }
  }

  static constexpr std::uint64_t step = 256;
  /// A count of steps, which is odd while a reading is under way, and below it the last value.
  std::atomic<std::uint64_t> state_{0};
};

}  // namespace cudacompat::runtime
