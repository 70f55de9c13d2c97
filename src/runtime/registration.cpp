// The calls that nvcc's own code makes. Any toolkit may change them, so they are all here.
#include <cstdio>
#include <cstdlib>

#include "runtime/call.hpp"
#include "runtime/execution.hpp"
#include "runtime/variables.hpp"

CUDACOMPAT_API cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t,
                                              cudaStream_t);

namespace cudacompat::runtime {
namespace {

struct fatbin_wrapper {
  enum : int { device_linked = 2 };
  int magic;
  int version;
  const void* code;
  const void* const* relocatable;  ///< Up to a null, if it is device-linked.
};

registered_fatbin& fatbin_at(void** handle) {
  return *reinterpret_cast<registered_fatbin*>(handle);
}

/// What stands between `<<<` and `>>>`. An argument of one launch may make another, so they nest.
struct call_configuration {
  uint3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  call_configuration* outer;
  bool is_set;
};

thread_local call_configuration innermost;

}  // namespace

CUDACOMPAT_API void** __cudaRegisterFatBinary(void* wrapped) {
  const auto& wrapper = *static_cast<const fatbin_wrapper*>(wrapped);
  std::vector<const void*> relocatable;
  for (auto each = wrapper.relocatable;
       wrapper.version == wrapper.device_linked && each != nullptr && *each != nullptr; ++each)
    relocatable.push_back(*each);
  return reinterpret_cast<void**>(
      registry::only().add_fatbin(wrapper.code, std::move(relocatable)));
}

/// Each symbol is usable as soon as it is registered.
CUDACOMPAT_API void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

CUDACOMPAT_API void __cudaUnregisterFatBinary(void** handle) {
  registry::only().remove_fatbin(fatbin_at(handle));
}

CUDACOMPAT_API void __cudaRegisterFunction(void** handle, const char* host_function, char*,
                                           const char* symbol, int, uint3*, uint3*, dim3*, dim3*,
                                           int*) {
  registry::only().add_symbol(host_function, {&fatbin_at(handle), symbol, host_function, 0});
}

CUDACOMPAT_API void __cudaRegisterVar(void** handle, char* shadow, char*, const char* symbol, int,
                                      size_t size, int, int) {
  registry::only().add_symbol(shadow, {&fatbin_at(handle), symbol, nullptr, size});
}

CUDACOMPAT_API void __cudaRegisterManagedVar(void** handle, void** pointer, char*,
                                             const char* symbol, int, size_t size, int, int) {
  fatbin_at(handle).code.note_managed_variable();
  fatbin_at(handle).managed.variables.push_back({pointer, symbol, size});
}

/// The host is about to use a `__managed__` variable, and has no way to take an error.
CUDACOMPAT_API char __cudaInitModule(void** handle) {
  static constexpr char mark[] = CUDACOMPAT_CALL_MARK("__cudaInitModule", "");
  const cudaError_t status = run_call(mark, needs::context, [&] {
    bind_managed_variables(fatbin_at(handle));
    return cudaSuccess;
  });
  if (status == cudaSuccess) return 1;
  std::fprintf(stderr, "cudacompat: a __managed__ variable cannot be used: %s\n",
               cudaGetErrorString(status));
  std::abort();
}

CUDACOMPAT_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                    cudaStream_t stream) {
  call_configuration& top = innermost;
  top = {grid, block, shared_bytes, stream, top.is_set ? new call_configuration(top) : nullptr,
         true};
  return 0;
}

CUDACOMPAT_API cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                      void* stream) {
  call_configuration& top = innermost;
  if (!top.is_set) {
    // The launching code would ask its own runtime for the error, and hear of none.
    std::fputs(
        "cudacompat: a kernel was not launched, since its <<<>>> is in a program or library with "
        "another "
        "copy of the runtime; give both the SHARED option of cudacompat_use_runtime.\n",
        stderr);
    return this_thread().last_error = cudaErrorMissingConfiguration;
  }
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  top.is_set = false;
  if (const std::unique_ptr<call_configuration> outer{top.outer}) top = *outer;
  return cudaSuccess;
}

/// nvcc keeps the result for good, and passes it only to the call below.
CUDACOMPAT_API cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = as<cudaKernel_t>(host_function);
  return cudaSuccess;
}

STREAM_DELEGATE(__cudaLaunchKernel, 6, cuLaunchKernel, launch)

}  // namespace cudacompat::runtime
