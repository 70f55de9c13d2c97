#include "runtime/contexts.hpp"

#include <atomic>

#include "common/failure.hpp"
#include "runtime/call.hpp"
#include "system/driver.hpp"
#include "system/driver_errors.hpp"

namespace cudacompat::runtime {
namespace {

/// Those that we have retained. A reset keeps both the handle and our hold on it.
std::atomic<CUcontext> retained_primaries[thread_state::most_valid_devices];

/// The id that each had when it was last seen; 0 if the driver gives none.
std::atomic<unsigned long long> primary_ids[thread_state::most_valid_devices];

CUcontext retained_primary(int device) {
  const bool is_tracked = device >= 0 && device < thread_state::most_valid_devices;
  return is_tracked ? retained_primaries[device].load(std::memory_order_relaxed) : nullptr;
}

/// The current context is alive if this is no error, or if a kernel has broken it.
cudaError_t probe_current_context(unsigned long long& id) {
  const auto& id_of = CU(cuCtxGetId);
  unsigned version = 0;
  return id_of ? id_of(nullptr, &id) : CU(cuCtxGetApiVersion)(nullptr, &version);
}

cudaError_t probe_current_context() {
  unsigned long long id = 0;
  return probe_current_context(id);
}

void start_on_first_usable_device() {
  const thread_state& thread = this_thread();
  const int count = thread.valid_device_count != 0 ? thread.valid_device_count : device_count();
  for (int i = 0;; ++i) {
    try {
      return make_primary_current(thread.valid_device_count != 0 ? thread.valid_devices[i] : i);
    } catch (cudaError_t status) {  // NOLINT(misc-throw-by-value-catch-by-reference)
      if (status != cudaErrorDevicesUnavailable || i + 1 == count) throw;
    }
  }
}

void start_context() {
  CUcontext current = current_context();
  if (current == nullptr) return start_on_first_usable_device();
  if (!lacks_context(probe_current_context())) return;
  // Only a primary context can be started again.
  int device = 0;
  require(CU(cuCtxGetDevice)(&device) == cudaSuccess && primary_context(device) == current,
          cudaErrorContextIsDestroyed);
}

}  // namespace

void start(needs needed) {
  const system::driver& cuda = system::driver::ready();
  if (device_count() == 0) throw failure{system::start_error(cuda, system::status::no_device)};
  this_thread().started = needs::driver;
  if (needed != needs::context) return;
  start_context();
  this_thread().started = needs::context;
}

bool has_live_context() noexcept {
  try {
    return current_context() != nullptr && !lacks_context(probe_current_context());
  } catch (...) {
    return false;
  }
}

CUcontext current_context() {
  CUcontext current = nullptr;
  check(CU(cuCtxGetCurrent)(&current));
  return current;
}

CUcontext live_context() {
  start_context();
  return current_context();
}

int current_device() {
  CUcontext current = current_context();
  const thread_state& thread = this_thread();
  if (current == nullptr) return thread.valid_device_count != 0 ? thread.valid_devices[0] : 0;
  if (current == retained_primary(0)) return 0;
  int device = 0;
  check(CU(cuCtxGetDevice)(&device));
  return device;
}

bool driver_is_older() { return encoded(system::driver::ready().version()) < CUDART_VERSION; }

int device_count() {
  int count = 0;
  check(CU(cuDeviceGetCount)(&count));
  return count;
}

void require_device(int device) {
  require(device >= 0 && device < device_count(), cudaErrorInvalidDevice);
}

CUcontext primary_context(int device) {
  require_device(device);
  CUcontext primary = nullptr;
  check(CU(cuDevicePrimaryCtxRetain)(&primary, device));
  const bool is_tracked = device < thread_state::most_valid_devices;
  if (is_tracked && retained_primaries[device].exchange(primary) != nullptr)
    system::driver::ready().release_primary(device);
  return primary;
}

void make_primary_current(int device) {
  CUcontext primary = retained_primary(device);
  unsigned long long id = 0;
  // Most programs name the device that they are on already.
  const bool is_current = primary != nullptr && probe_current_context(id) == cudaSuccess &&
                          (id != 0 ? id == primary_ids[device].load(std::memory_order_relaxed)
                                   : current_context() == primary);
  if (!is_current) {
    const auto& make_current = CU(cuCtxSetCurrent);
    if (primary == nullptr || make_current(primary) != cudaSuccess ||
        lacks_context(probe_current_context(id))) {
      check(make_current(primary_context(device)));
    } else if (primary_ids[device].load(std::memory_order_relaxed) != id) {
      primary_ids[device].store(id, std::memory_order_relaxed);
    }
  }
  this_thread().started = needs::context;
}

void reset_primary(int device) {
  const auto& reset = CU(cuDevicePrimaryCtxReset_v2);
  check(reset ? reset(device) : CU_FIRST(cuDevicePrimaryCtxReset)(device));
  this_thread().started = needs::driver;
}

}  // namespace cudacompat::runtime
