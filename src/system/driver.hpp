#pragma once

#include <cudacompat/error.hpp>
#include <cudacompat/version.hpp>

#include <atomic>
#include <cstddef>

#include "system/shared_library.hpp"

struct CUstream_st;

namespace cudacompat::system {

/// The `CUresult`s that we tell apart.
namespace status {
enum : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  deinitialized = 4,
  stub_library = 34,
  needs_newer_driver = 36,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  invalid_ptx = 218,
  jit_compiler_not_found = 221,
  unsupported_ptx_version = 222,
  jit_disabled = 223,
  unsupported_device_side_sync = 225,
  contained = 226,
  invalid_source = 300,
  symbol_not_found = 302,
  shared_object_init_failed = 303,
  not_found = 500,
  illegal_address = 700,
  launch_timeout = 702,
  context_is_destroyed = 709,
  device_assert = 710,
  hardware_stack_error = 714,
  launch_failed = 719,
  tensor_memory_leak = 721,
  not_supported = 801,
  system_not_ready = 802,
  driver_mismatch = 803,
  compat_not_supported = 804,
  mps_client_terminated = 810,
  external_device = 911,
  unknown = 999,
};
}

using device_address = unsigned long long;

inline device_address address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}
inline void* pointer_to(device_address address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class driver;

/// One function of the driver, looked up by its exact versioned name when it is first called.
/// Calling one that this driver lacks gives `status::needs_newer_driver`.
template <class... Parameters>
class entry_point {
 public:
  using pointer = int (*)(Parameters...);

  entry_point(const driver* owner, const char* name) : owner_(owner), name_(name) {}

  /// Null if the driver lacks it.
  pointer get() const;
  explicit operator bool() const { return get() != nullptr; }

  int operator()(Parameters... arguments) const {
    const pointer function = get();
    return function != nullptr ? function(arguments...) : status::needs_newer_driver;
  }

 private:
  const driver* owner_;
  const char* name_;

  mutable std::atomic<pointer> found_{nullptr};
};

/// libcuda, opened at run time. driver_symbols.hpp has the version of each entry point.
class driver {
 public:
  /// Opens the library without starting it. No failure is remembered.
  static const driver& opened();

  /// Likewise, and has called `cuInit`.
  static const driver& ready();

  /// Null until `ready()` has succeeded, and in a forked child.
  static const driver* if_ready() noexcept;

  /// Whether this is a forked child of a process that had started the driver.
  static bool is_forked() noexcept;

  /// No other thread may be using it.
  static void forget() noexcept;

  /// Capped by CUDACOMPAT_MAX_DRIVER, as the entry points are.
  cuda_version version() const { return version_; }
  std::filesystem::path path() const { return library_.path(); }
  /// Null if this driver lacks it, or came before it.
  void* symbol(const char* name) const;

  /// "error 209 (no kernel image is available for execution on the device)".
  std::string describe(int result) const;

  /// The error for a call that was meant `to` do something, as in "load the code".
  cudacompat::error error_for(int result, std::string_view to) const;

  int release_primary(int device) const {
    return primary_release_v2 ? primary_release_v2(device) : primary_release(device);
  }

  void check(int result, const char* to) const {
    if (result != status::success) fail(result, to);
  }

  template <class... Parameters>
  using call = entry_point<Parameters...>;
  using stream = CUstream_st*;

  call<unsigned> init{this, "cuInit"};
  call<int*> get_version{this, "cuDriverGetVersion"};
  call<int, const char**> get_error_string{this, "cuGetErrorString"};

  call<int*> device_count{this, "cuDeviceGetCount"};
  call<char*, int, int> device_name{this, "cuDeviceGetName"};
  call<int*, int, int> device_attribute{this, "cuDeviceGetAttribute"};

  call<void**, int> primary_retain{this, "cuDevicePrimaryCtxRetain"};
  call<int> primary_release{this, "cuDevicePrimaryCtxRelease"};
  call<int> primary_release_v2{this, "cuDevicePrimaryCtxRelease_v2"};
  call<int, unsigned*, int*> primary_state{this, "cuDevicePrimaryCtxGetState"};
  call<void**> context_current{this, "cuCtxGetCurrent"};
  call<void*> context_set{this, "cuCtxSetCurrent"};
  call<void*> context_push{this, "cuCtxPushCurrent_v2"};
  call<void**> context_pop{this, "cuCtxPopCurrent_v2"};
  call<int*> context_device{this, "cuCtxGetDevice"};
  call<void*, unsigned long long*> context_id{this, "cuCtxGetId"};
  call<> context_synchronize{this, "cuCtxSynchronize"};

  call<void**, const void*, unsigned, int*, void**> module_load{this, "cuModuleLoadDataEx"};
  call<void*> module_unload{this, "cuModuleUnload"};
  call<void**, void*, const char*> module_function{this, "cuModuleGetFunction"};
  call<device_address*, std::size_t*, void*, const char*> module_global{this,
                                                                        "cuModuleGetGlobal_v2"};
  call<int*> module_loading_mode{this, "cuModuleGetLoadingMode"};
  call<void**, const void*, int*, void**, unsigned, int*, void**, unsigned> library_load{
      this, "cuLibraryLoadData"};
  call<void**, void*> library_module{this, "cuLibraryGetModule"};
  call<void*> library_unload{this, "cuLibraryUnload"};

  call<unsigned, int*, void**, void**> link_create{this, "cuLinkCreate_v2"};
  call<void*, int, const void*, std::size_t, const char*, unsigned, int*, void**> link_add{
      this, "cuLinkAddData_v2"};
  call<void*, void**, std::size_t*> link_complete{this, "cuLinkComplete"};
  call<void*> link_destroy{this, "cuLinkDestroy"};

  call<int*, int, void*> function_attribute{this, "cuFuncGetAttribute"};
  call<void*, int, int> set_function_attribute{this, "cuFuncSetAttribute"};
  call<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, stream, void**,
       void**>
      launch{this, "cuLaunchKernel"};
  call<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, stream, void**>
      launch_cooperative{this, "cuLaunchCooperativeKernel"};
  call<const void*, void*, void**, void**> launch_extended{this, "cuLaunchKernelEx"};

  call<device_address*, std::size_t> allocate{this, "cuMemAlloc_v2"};
  call<device_address> free{this, "cuMemFree_v2"};
  call<void*, int, device_address> pointer_attribute{this, "cuPointerGetAttribute"};
  call<unsigned, const int*, void**, device_address> pointer_attributes{this,
                                                                        "cuPointerGetAttributes"};
  call<device_address, device_address, std::size_t, stream> copy{this, "cuMemcpyAsync"};
  call<stream*, unsigned> stream_create{this, "cuStreamCreate"};
  call<stream> stream_destroy{this, "cuStreamDestroy_v2"};
  call<stream> stream_synchronize{this, "cuStreamSynchronize"};
  call<stream, void**> stream_green_context{this, "cuStreamGetGreenCtx"};
  call<stream, int*> stream_is_capturing{this, "cuStreamIsCapturing"};
  call<stream, int*, unsigned long long*, void**, const void**, std::size_t*> capture_info{
      this, "cuStreamGetCaptureInfo_v2"};
  call<void**, void*, void (*)(void*), unsigned, unsigned> user_object_create{this,
                                                                              "cuUserObjectCreate"};
  call<void*, unsigned> user_object_release{this, "cuUserObjectRelease"};
  call<void*, void*, unsigned, unsigned> graph_retain{this, "cuGraphRetainUserObject"};
  call<int*> exchange_capture_mode{this, "cuThreadExchangeStreamCaptureMode"};

 private:
  driver();
  [[noreturn]] void fail(int result, const char* to) const;

  shared_library library_;
  cuda_version version_;
};

template <class... Parameters>
auto entry_point<Parameters...>::get() const -> pointer {
  pointer function = found_.load(std::memory_order_relaxed);
  if (function == nullptr) {
    function = reinterpret_cast<pointer>(owner_->symbol(name_));
    found_.store(function, std::memory_order_relaxed);
  }
  return function;
}

}  // namespace cudacompat::system
