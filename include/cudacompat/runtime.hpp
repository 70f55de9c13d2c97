#pragma once

#include <cudacompat/module.hpp>

// For a program that links `cudacompat::runtime`. It needs this header only to ask ahead whether a
// kernel can run.
namespace cudacompat {
namespace detail {

result<handle> select_linked(const void* host_function) noexcept;

}  // namespace detail

/// A `__global__` function of the program, loaded in one context. Cheap to copy.
///
/// It can be launched with `<<<>>>` as before, or through this. It is valid until its context is
/// reset or the library that defines it is unloaded.
template <class F>
class linked_kernel : private kernel<F> {
 public:
  using kernel<F>::kernel;
  using kernel<F>::launch;
  using kernel<F>::native_handle;
  using kernel<F>::target;
};

/// Loads the kernel now, in the context that a launch would use, so that no launch has to.
///
/// It fails as that launch would, with the cause and a remedy, and with `errc::kernel_not_found` if
/// `function` is no kernel of this program. It leaves `cudaGetLastError` alone.
template <class... Parameters>
CUDACOMPAT_LOCAL result<linked_kernel<void(Parameters...)>> select(
    void (*function)(Parameters...)) noexcept {
  return detail::wrap<linked_kernel<void(Parameters...)>>(
      detail::select_linked(reinterpret_cast<const void*>(function)));
}

}  // namespace cudacompat
