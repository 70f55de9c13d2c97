#pragma once

#include <cudacompat/detail/loaded_code.hpp>
#include <cudacompat/launch_config.hpp>

// The same type that cuda.h calls CUfunction and the runtime calls cudaFunction_t.
struct CUfunc_st;

namespace cudacompat {
namespace detail {

result<void> launch(const handle& kernel, const launch_config& config, void** arguments) noexcept;

}  // namespace detail

/// `F` is the type of the `__global__` function, or `void` to leave that unchecked.
template <class F = void>
class kernel;

/// A loaded kernel, for hosts that build their arguments at run time. Cheap to copy.
///
/// It belongs to the context that it was selected in: in another, or after that one was reset, a
/// launch is an error. A launch never loads, compiles or waits. A graph that captures a launch
/// keeps the code loaded.
template <>
class kernel<void> : public detail::loaded_code {
 public:
  using loaded_code::loaded_code;

  /// `arguments` points at each argument in turn, as for `cuLaunchKernel`. It only queues the
  /// kernel, whose own faults show at the next wait. It fails with `errc::launch_failed`,
  /// `errc::wrong_context`, `errc::context_lost` or `errc::driver_too_old`.
  CUDACOMPAT_LOCAL result<void> launch(const launch_config& config,
                                       void** arguments) const noexcept {
    return detail::launch(loaded(), config, arguments);
  }

  /// Valid while this kernel is, so keep that for as long as a graph node holds the handle.
  CUfunc_st* native_handle() const noexcept {
    return static_cast<CUfunc_st*>(loaded().code.function);
  }
};

/// A kernel whose parameters have been checked against the code.
template <class... Parameters>
class kernel<void(Parameters...)> : public kernel<void> {
 public:
  using kernel<void>::kernel;

  /// Converts the arguments as a call would, and does not compile if they do not fit. It fails as
  /// the untyped launch does.
  template <class... Arguments>
  CUDACOMPAT_LOCAL result<void> launch(const launch_config& config,
                                       Arguments&&... arguments) const noexcept {
    constexpr bool fit = std::is_invocable_v<void (*)(Parameters...), Arguments...>;
    static_assert(fit, "cudacompat: these arguments do not fit the kernel's parameters");
    if constexpr (fit) {
      return launch_converted(config, std::forward<Arguments>(arguments)...);
    } else {
      return error();
    }
  }

 private:
  CUDACOMPAT_LOCAL result<void> launch_converted(const launch_config& config,
                                                 Parameters... values) const noexcept {
    void* pointers[] = {static_cast<void*>(std::addressof(values))..., nullptr};
    return kernel<void>::launch(config, pointers);
  }
};

}  // namespace cudacompat
