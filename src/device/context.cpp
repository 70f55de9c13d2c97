#include "device/context.hpp"

#include <cudacompat/detail/slot.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "common/failure.hpp"
#include "common/immortal.hpp"
#include "system/process.hpp"

namespace cudacompat {
namespace {

namespace status = system::status;
using load::context;
using system::driver;

constexpr int buffer_id_attribute = 7;

struct known_contexts {
  std::mutex mutex;
  std::vector<std::shared_ptr<const context>> all;
  struct green_context {
    unsigned long long id;
    void* primary;
  };
  std::map<void*, green_context> greens;  ///< The last that had each handle.

  template <class Predicate>
  std::shared_ptr<const context> find_alive(const Predicate& matches) const {
    for (const auto& each : all) {
      if (matches(*each) && each->confirm_alive()) return each;
    }
    return nullptr;
  }

  std::shared_ptr<const context> by_handle(void* handle) const {
    return find_alive([&](const context& each) { return each.handle == handle; });
  }
};

int no_driver_yet(void* /*context*/, unsigned long long* /*id*/) { return status::not_initialized; }

/// Stands in for `cuCtxGetId` before 12.0.
int id_from_marker(void* /*context*/, unsigned long long* id) {
  const driver* cuda = driver::if_ready();
  void* handle = nullptr;
  if (cuda == nullptr || cuda->context_current(&handle) != status::success) {
    return status::not_initialized;
  }
  // While the marker that this thread saw last lives, so does its context. A copy of its address
  // needs no lock, and no destructor that would keep a plug-in loaded.
  static thread_local struct {
    void* handle;
    system::device_address marker;
    unsigned long long id;
  } last;
  if (handle != nullptr && handle == last.handle &&
      cuda->pointer_attribute(id, buffer_id_attribute, last.marker) == status::success &&
      *id == last.id)
    return status::success;

  auto& known = immortal<known_contexts>();
  const std::lock_guard lock(known.mutex);
  for (const auto& each : known.all) {
    if (each->handle != handle || each->state() != status::success) continue;
    last = {handle, each->marker(), each->id};
    *id = each->id;
    return status::success;
  }
  return status::invalid_context;
}

/// Starts no context.
bool is_primary(const driver& cuda, void* handle, int device) {
  unsigned flags = 0;
  int is_active = 0;
  void* primary = nullptr;
  cuda.check(cuda.primary_state(device, &flags, &is_active), "examine the context");
  if (is_active == 0) return false;
  cuda.check(cuda.primary_retain(&primary, device), "examine the context");
  cuda.release_primary(device);
  return primary == handle;
}

/// Whether the current context, which is dead, was a primary one and now lives again.
bool revive_primary(const driver& cuda, void* handle) {
  int device = 0;
  void* primary = nullptr;
  if (cuda.context_device(&device) != status::success) return false;
  cuda.check(cuda.primary_retain(&primary, device), "create a context");
  if (primary != handle) cuda.release_primary(device);
  return primary == handle;
}

bool is_green(const driver& cuda) {
  constexpr unsigned non_blocking = 1;
  // The null stream would tell too, but asking it ends a capture.
  const load::outside_capture relaxed(cuda);
  CUstream_st* stream = nullptr;
  void* green = nullptr;
  if (!cuda.stream_green_context || cuda.stream_create(&stream, non_blocking) != status::success)
    return false;
  cuda.stream_green_context(stream, &green);
  cuda.stream_destroy(stream);
  return green != nullptr;
}

/// The primary context that the current one, `handle`, is a green share of; else null. The caller
/// locks.
void* primary_beneath(const driver& cuda, void* handle) {
  auto& known = immortal<known_contexts>().greens;
  unsigned long long id = 0;
  int device = 0;
  if (cuda.context_id(nullptr, &id) != status::success ||
      cuda.context_device(&device) != status::success)
    return nullptr;
  if (const auto found = known.find(handle); found != known.end() && found->second.id == id)
    return found->second.primary;
  if (is_primary(cuda, handle, device) || !is_green(cuda)) return nullptr;
  void* primary = nullptr;
  cuda.check(cuda.primary_retain(&primary, device), "identify the context");
  cuda.release_primary(device);
  known[handle] = {id, primary};
  return primary;
}

/// `handle` is current.
std::shared_ptr<const context> meet(const driver& cuda, void* handle) {
  auto& known = immortal<known_contexts>();
  std::unique_lock lock(known.mutex);
  if (auto found = known.by_handle(handle)) return found;
  if (void* primary = primary_beneath(cuda, handle)) {
    lock.unlock();
    const load::context_scope scope(cuda, primary);
    return meet(cuda, primary);
  }

  std::shared_ptr<const context> made;
  try {
    made = std::make_shared<const context>(cuda, handle);
  } catch (const failure& cause) {
    const int result = cause.error.driver_status();
    const bool is_dead =
        result == status::context_is_destroyed || result == status::invalid_context;
    if (!is_dead || !revive_primary(cuda, handle)) throw;
    made = std::make_shared<const context>(cuda, handle);
  }
  const auto is_dead = [](const auto& each) { return each->is_gone(); };
  std::erase_if(known.all, is_dead);
  known.all.push_back(made);
  system::on_unload(context::forget_all);
  detail::query_context_id = cuda.context_id ? cuda.context_id.get() : id_from_marker;
  return made;
}

}  // namespace

std::atomic<detail::context_id_query> detail::query_context_id{no_driver_yet};

namespace load {

context::context(const driver& cuda, void* handle) : cuda(cuda), handle(handle) {
  unsigned long long driver_id = 0;
  if (cuda.context_id) cuda.check(cuda.context_id(nullptr, &driver_id), "identify the context");
  int device = 0;
  cuda.check(cuda.context_device(&device), "identify the context");
  gpu = describe_gpu(cuda, device);
  is_primary_ = is_primary(cuda, handle, device);
  if (!is_primary_ || !cuda.context_id) place_marker();
  id = cuda.context_id ? driver_id : marker_id_;
}

void context::place_marker() {
  const outside_capture relaxed(cuda);
  cuda.check(cuda.allocate(&marker_, 1), "use the current context");
  const int result = cuda.pointer_attribute(&marker_id_, buffer_id_attribute, marker_);
  if (result != status::success) cuda.free(marker_);
  cuda.check(result, "identify the context");
}

context::~context() {
  if (marker_ != 0) clean_up([&] { cuda.free(marker_); });
}

int context::state() const noexcept {
  if (driver::is_forked()) return status::context_is_destroyed;
  unsigned long long now = 0;
  const int result = marker_ != 0 ? cuda.pointer_attribute(&now, buffer_id_attribute, marker_)
                                  : cuda.context_id(handle, &now);
  const bool is_gone = result == status::success
                           ? now != (marker_ != 0 ? marker_id_ : id)
                           : result == status::invalid_value || result == status::invalid_context ||
                                 result == status::deinitialized;
  return is_gone ? status::context_is_destroyed : result;
}

bool context::confirm_alive() const {
  const int result = state();
  if (result == status::context_is_destroyed) return false;
  cuda.check(result, "identify the context");
  return true;
}

std::shared_ptr<const context> context::current(int device) {
  const driver& cuda = driver::ready();
  void* handle = nullptr;
  cuda.check(cuda.context_current(&handle), "find the current context");
  if (handle == nullptr) {
    activate_primary(cuda, std::max(device, 0));
    cuda.check(cuda.context_current(&handle), "find the current context");
  }
  std::shared_ptr<const context> found = meet(cuda, handle);
  if (device >= 0 && device != found->gpu.ordinal) {
    fail(errc::wrong_device, "The options name device ", device,
         ", but this thread's current context is on device ", found->gpu.ordinal,
         "; switch with use_device() or cudaSetDevice() first.");
  }
  return found;
}

void context::make_current(std::uint64_t id) {
  const driver& cuda = driver::ready();
  void* handle = nullptr;
  cuda.check(cuda.context_current(&handle), "find the current context");
  auto& known = immortal<known_contexts>();
  const std::lock_guard lock(known.mutex);
  const auto wanted = known.find_alive([&](const context& each) { return each.id == id; });
  if (!wanted) {
    fail(
        errc::context_lost,
        "The context that this code was selected in has been reset or destroyed; select it again.");
  }
  if (handle == nullptr && wanted->is_primary_) {
    cuda.check(cuda.context_set(wanted->handle), "make the context current");
  } else if (handle != wanted->handle && primary_beneath(cuda, handle) != wanted->handle) {
    fail(errc::wrong_context, "This code was selected in a context on device ", wanted->gpu.ordinal,
         " that is not this thread's current one; make it current, or select again in this one.");
  }
}

void context::require_managed(std::uint64_t id) {
  auto& known = immortal<known_contexts>();
  const std::lock_guard lock(known.mutex);
  if (!known.find_alive([&](const context& each) { return each.id == id; }))
    fail_for_lost_managed();
}

void context::fail_for_lost_managed() {
  fail(errc::context_lost,
       "The context that held this module's __managed__ variables has been reset or destroyed; "
       "reset this one too, or update the NVIDIA driver to 525 or later.");
}

void context::forget_all() noexcept {
  if (driver::is_forked()) return;
  detail::query_context_id = no_driver_yet;
  decltype(known_contexts::all)().swap(immortal<known_contexts>().all);
  immortal<known_contexts>().greens.clear();
}

context_scope::context_scope(const driver& cuda, void* handle) : cuda_(cuda) {
  void* current = nullptr;
  cuda.check(cuda.context_current(&current), "find the current context");
  if (current == handle) return;
  cuda.check(cuda.context_push(handle), "make the context current");
  is_pushed_ = true;
}

context_scope::~context_scope() {
  void* popped = nullptr;
  if (is_pushed_) cuda_.context_pop(&popped);
}

void activate_primary(const driver& cuda, int device) {
  void* primary = nullptr;
  // Never released, as with the runtime: the app may go on using the context.
  const int result = cuda.primary_retain(&primary, device);
  if (result == status::invalid_device) {
    fail(errc::wrong_device, "There is no GPU with ordinal ", device, "; probe() lists them.");
  }
  cuda.check(result, "create a context");
  cuda.check(cuda.context_set(primary), "make the context current");
}

gpu_info describe_gpu(const driver& cuda, int device) {
  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  int major = 0;
  int minor = 0;

  cuda.check(cuda.device_attribute(&major, major_attribute, device), "describe the GPU");
  cuda.check(cuda.device_attribute(&minor, minor_attribute, device), "describe the GPU");
  return {major * 10 + minor, device};
}

void name_gpu(gpu_info& gpu) {
  char name[256] = {};
  const driver* cuda = driver::if_ready();
  if (cuda != nullptr && cuda->device_name(name, sizeof name - 1, gpu.ordinal) == status::success)
    gpu.name = name;
}

}  // namespace load
}  // namespace cudacompat
