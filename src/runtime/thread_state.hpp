#pragma once

#include "runtime/toolkit.hpp"

namespace cudacompat::runtime {

/// What must have started before a call can work.
enum class needs : unsigned char { nothing, driver, context };

/// It has no destructor, so that it serves a thread's last moments and keeps no plug-in loaded.
struct thread_state {
  static constexpr int most_valid_devices = 64;

  needs started;  ///< As far as this thread has seen. A context may have ended since.
  cudaError_t last_error;
  /// The devices on which to try starting a context, in order. None means all.
  unsigned char valid_device_count;
  unsigned char valid_devices[most_valid_devices];

  /// This thread's latest failure, and what explains it; null if its code says all.
  cudaError_t latest_failure;
  const char* explanation;
  const char* fresh_explanation;  ///< Of a failure within the call that is under way.
};

inline thread_state& this_thread() {
  static thread_local thread_state state{};
  return state;
}

}  // namespace cudacompat::runtime
