#include <algorithm>
#include <cstdio>

#include "control.hpp"
#include "state.hpp"

namespace {

using simulated::context;
using simulated::current_stack;
using simulated::state;

bool is_device(int device) { return device >= 0 && device < static_cast<int>(state().gpus.size()); }

void start(context& made, int device) {
  static unsigned long long last_id = 0;
  made.is_alive = true;
  made.beneath = nullptr;
  made.device = device;
  made.id = ++last_id;
}

void end(context& ended) {
  ended.is_alive = false;
  ended.modules.clear();
  ended.allocations.clear();
  ended.streams.clear();
  for (simulated::library& each : state().libraries) each.by_context.erase(ended.id);
}

template <class Predicate>
context& find_or_add(const Predicate& matches) {
  auto& all = state().contexts;
  const auto found = std::ranges::find_if(all, matches);
  return found != all.end() ? *found : all.emplace_back();
}

context& primary(int device) {
  context& found =
      find_or_add([&](const context& each) { return each.is_primary && each.device == device; });
  found.is_primary = true;
  found.device = device;
  return found;
}

int release(int device) {
  if (--primary(device).retained == 0) end(primary(device));
  return 0;
}

}  // namespace

ENTRY_POINT(cuInit, (unsigned flags), (flags)) {
  const int status = state().gpus.empty() ? 100 : state().number("init", flags != 0 ? 1 : 0);
  if (status == 0) state().started_in = simulated::process_id();
  return status;
}

ENTRY_POINT(cuDriverGetVersion, (int* version), (version)) {
  *version = state().version;
  return state().number("init") == 34 ? 34 : 0;
}

ENTRY_POINT(cuGetErrorString, (int error, const char** text), (error, text)) {
  *text = error == 2 ? "out of memory" : "simulated";
  return 0;
}

ENTRY_POINT(cuDeviceGetCount, (int* count), (count)) {
  *count = static_cast<int>(state().gpus.size());
  return 0;
}

ENTRY_POINT(cuDeviceGetName, (char* name, int size, int device), (name, size, device)) {
  std::snprintf(name, size, "Simulated GPU %d", device);
  return is_device(device) ? 0 : 101;
}

ENTRY_POINT(cuDeviceGetAttribute, (int* value, int attribute, int device),
            (value, attribute, device)) {
  if (!is_device(device)) return 101;
  const int sm = state().gpus[device];
  if (attribute > 120 && state().version < 12000) return 1;
  *value = attribute == 75 ? sm / 10 : attribute == 76 ? sm % 10 : attribute == 97 ? 100 << 10 : 0;
  return 0;
}

ENTRY_POINT(cuDevicePrimaryCtxRetain, (void** handle, int device), (handle, device)) {
  if (!is_device(device)) return 101;
  context& found = primary(device);
  if (!found.is_alive) start(found, device);
  ++found.retained;
  *handle = &found;
  return 0;
}

ENTRY_POINT(cuDevicePrimaryCtxRelease, (int device), (device)) { return release(device); }
LATER_ENTRY_POINT(cuDevicePrimaryCtxRelease_v2, 11000, (int device), (device)) {
  return release(device);
}

ENTRY_POINT(cuDevicePrimaryCtxReset, (int device), (device)) {
  end(primary(device));
  return 0;
}

ENTRY_POINT(cuDevicePrimaryCtxGetState, (int device, unsigned* flags, int* active),
            (device, flags, active)) {
  *flags = 0;
  *active = primary(device).is_alive ? 1 : 0;
  return 0;
}

ENTRY_POINT(cuCtxCreate_v2, (void** handle, unsigned flags, int device), (handle, flags, device)) {
  if (!is_device(device) || flags != 0) return 101;
  context& made =
      find_or_add([](const context& each) { return !each.is_alive && !each.is_primary; });
  start(made, device);
  current_stack().push_back(&made);
  *handle = &made;
  return 0;
}

ENTRY_POINT(cuCtxDestroy_v2, (void* handle), (handle)) {
  end(*static_cast<context*>(handle));
  if (!current_stack().empty() && current_stack().back() == handle) current_stack().pop_back();
  return 0;
}

ENTRY_POINT(cuCtxGetCurrent, (void** handle), (handle)) {
  *handle = current_stack().empty() ? nullptr : current_stack().back();
  return 0;
}

ENTRY_POINT(cuCtxSetCurrent, (void* handle), (handle)) {
  if (!current_stack().empty()) current_stack().pop_back();
  if (handle != nullptr) current_stack().push_back(static_cast<context*>(handle));
  return 0;
}

ENTRY_POINT(cuCtxPushCurrent_v2, (void* handle), (handle)) {
  if (!static_cast<context*>(handle)->is_alive) simulated::crash("a dead context was pushed");
  current_stack().push_back(static_cast<context*>(handle));
  return 0;
}

ENTRY_POINT(cuCtxPopCurrent_v2, (void** handle), (handle)) {
  if (current_stack().empty()) return 201;
  *handle = current_stack().back();
  current_stack().pop_back();
  return 0;
}

ENTRY_POINT(cuCtxGetDevice, (int* device), (device)) {
  if (current_stack().empty()) return 201;
  *device = current_stack().back()->device;
  return 0;
}

LATER_ENTRY_POINT(cuCtxGetId, 12000, (void* handle, unsigned long long* id), (handle, id)) {
  auto* asked = static_cast<context*>(handle);
  if (asked != nullptr && !asked->is_alive && !asked->is_primary)
    simulated::crash("a freed context was used");
  const int status = asked == nullptr ? simulated::current(asked) : asked->is_alive ? 0 : 709;
  if (status == 0) *id = (handle != nullptr ? asked : current_stack().back())->id;
  return status;
}

ENTRY_POINT(cuCtxGetApiVersion, (void* handle, unsigned* version), (handle, version)) {
  context* found = nullptr;
  *version = 3020;
  return handle == nullptr ? simulated::current(found) : 1;
}

ENTRY_POINT(cuCtxSynchronize, (), ()) {
  context* found = nullptr;
  return simulated::current(found);
}

LATER_ENTRY_POINT(cuStreamGetGreenCtx, 12040, (void* stream, void** green), (stream, green)) {
  if (current_stack().empty() || stream == nullptr) return 201;
  *green = current_stack().back()->beneath != nullptr ? current_stack().back() : nullptr;
  return 0;
}

void* simulated_green_context(int device) {
  void* handle = nullptr;
  cuCtxCreate_v2(&handle, 0, device);
  const std::lock_guard guard(simulated::lock());
  static_cast<context*>(handle)->beneath = &primary(device);
  return handle;
}
