#include <cudacompat/runtime.hpp>

#include "common/failure.hpp"
#include "runtime/kernels.hpp"

namespace cudacompat {

result<detail::handle> detail::select_linked(const void* host_function) noexcept {
  return guarded([&] {
    runtime::loaded_kernel* kernel = nullptr;
    try {
      kernel = runtime::find_kernel(host_function);
    } catch (cudaError_t status) {  // NOLINT(misc-throw-by-value-catch-by-reference)
      system::driver::ready().check(status, "create a context");
    }
    if (kernel == nullptr) {
      fail(errc::kernel_not_found,
           "The function is not a kernel that is registered with this runtime; "
           "pass a __global__ function of a target that has cudacompat_use_runtime.");
    }

    kernel->expose_function();
    handle loaded;
    loaded.code.context = kernel->context;
    loaded.code.device = kernel->device;
    loaded.code.function = kernel->function();
    loaded.code.target = kernel->code.target;
    return loaded;
  });
}

}  // namespace cudacompat
