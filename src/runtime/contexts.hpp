#pragma once

#include <cudacompat/version.hpp>

#include "runtime/thread_state.hpp"

// The thread's device is that of its current context, which it shares with the driver API and with
// any other runtime in the process.
namespace cudacompat::runtime {

/// For a context: keeps a live current one, starts a primary one again if it was reset, and
/// otherwise makes that of the first usable device current.
void start(needs needed);

/// Whether the driver says by this that the thread has no context, or one that has ended.
inline bool lacks_context(cudaError_t status) {
  return status == cudaErrorDeviceUninitialized || status == cudaErrorContextIsDestroyed;
}

bool has_live_context() noexcept;

/// Null if the thread has none. The driver must have started, as for all below.
CUcontext current_context();

/// Starts one if need be.
CUcontext live_context();

/// The one that a call would use. It starts no context.
int current_device();

/// As CUDART_VERSION has it.
inline int encoded(cuda_version version) { return version.major * 1000 + version.minor * 10; }

/// Whether the driver is older than the headers of this runtime.
bool driver_is_older();

int device_count();
/// Ends the call with `cudaErrorInvalidDevice` unless it exists.
void require_device(int device);

/// Started, and retained for good.
CUcontext primary_context(int device);

void make_primary_current(int device);

/// Ends the device's primary context.
void reset_primary(int device);

}  // namespace cudacompat::runtime
