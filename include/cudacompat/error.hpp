#pragma once

#include <cudacompat/report.hpp>

#include <memory>
#include <string>
#include <system_error>

namespace cudacompat {

/// Why a call failed. It compares with `error::code()`.
enum class errc {
  /// No NVIDIA driver library can be loaded.
  /// Remedy: Install the driver, or take the CPU path.
  no_driver = 1,
  /// The toolkit's stub was loaded in place of the driver.
  /// Remedy: Take its `stubs` folder off the library path.
  stub_driver,
  /// The driver finds no GPU.
  /// Remedy: Check `CUDA_VISIBLE_DEVICES`, and that this driver still supports the GPU.
  no_device,
  /// The driver library does not match the kernel module (CUDA error 803).
  /// Remedy: Reboot, or take a container's `compat` folder off the library path.
  driver_mismatch,
  /// A forward-compatibility library does not work on this GPU (CUDA error 804).
  /// Remedy: Take it off the library path.
  forward_compatibility_unsupported,
  /// The driver gave CUDA error 999, as it can after sleep.
  /// Remedy: Try again, since the failure is not remembered; else reload `nvidia_uvm`.
  driver_not_responding,
  /// The driver is older than CUDA 7.0, or lacks a call that this request needs.
  /// Remedy: Update the driver.
  driver_too_old,
  /// The process was forked after CUDA had started.
  /// Remedy: Fork before the first use of the GPU.
  forked,
  /// Nothing in the bundle or program runs on this GPU and driver.
  /// Remedy: The message names the driver that would do, and `cudacompat audit` the architectures
  /// to add.
  no_compatible_code,
  /// NVRTC, nvcc or ptxas refused the source.
  /// Remedy: Read the compiler's log in the message.
  compile_failed,
  /// The bytes are damaged, or are no GPU code that can be loaded.
  /// Remedy: Install or build the file again; link relocatable code first.
  invalid_image,
  /// A bundle is of a newer format, or an input is over a limit.
  /// Remedy: Use a newer release, or make several bundles.
  unsupported_format,
  /// The code has no kernel of this name.
  /// Remedy: Take one of the names that the message suggests, or list a template under
  /// `INSTANTIATE`.
  kernel_not_found,
  /// The code has no variable of this name.
  /// Remedy: Take one of the names that the message suggests.
  variable_not_found,
  /// The name fits several kernels or variables.
  /// Remedy: Add the scope, the parameters or the file, or give `select` its `F`.
  ambiguous_name,
  /// The type given to `select` or `global` does not fit the GPU code.
  /// Remedy: Correct the type; the message says where the two differ.
  signature_mismatch,
  /// New code cannot share the variables or function pointers of what is loaded.
  /// Remedy: Build the kernel ahead, ship PTX, or select it in a `private_instance()`.
  duplicate_variable,
  /// There is no such GPU, or the thread's context is on another.
  /// Remedy: Call `use_device` or `cudaSetDevice` first.
  wrong_device,
  /// The kernel or variable was selected in another context.
  /// Remedy: Make that one current, or select again in this one.
  wrong_context,
  /// An argument makes no sense, or a callback threw.
  /// Remedy: The message names it.
  invalid_argument,
  /// The warm-up was cancelled.
  /// Remedy: Select again; what had been compiled is cached.
  cancelled,
  /// The GPU or the host has no memory left.
  /// Remedy: Free some, and try again.
  out_of_memory,
  /// The context was reset or destroyed, or a kernel broke it.
  /// Remedy: Select again after a reset; restart the program after a broken kernel.
  context_lost,
  /// The driver refused the launch.
  /// Remedy: Check the sizes that the message lists against the limits of the GPU.
  launch_failed,
  /// The driver failed in another way.
  /// Remedy: `driver_status()` has its code, and `cudacompat doctor` examines the machine.
  driver_error,
  /// A file could not be read or written.
  /// Remedy: The message names the file and the reason.
  io_error,
};

/// Its name is "cudacompat". It lasts through the end of the process.
const std::error_category& error_category() noexcept;

/// Lets an `errc` convert to a `std::error_code`.
inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), error_category()};
}

namespace detail {
struct explanation;
}

/// A failure with its whole explanation. It is cheap to copy, and safe to share between threads.
class error {
 public:
  error() = default;
  error(errc code, std::string message, int driver_status = 0);
  error(errc code, std::string message, int driver_status, cudacompat::report log);

  /// Carries no explanation, and so needs no memory.
  explicit error(errc code) noexcept : code_(code) {}

  /// Equal to one of `errc`.
  std::error_code code() const noexcept { return make_error_code(code_); }

  /// One sentence: the cause, and a remedy that this machine can reach.
  std::string message() const;

  /// The `CUresult` behind it, or 0.
  int driver_status() const noexcept;

  /// Has the machine and every candidate if a selection failed, and else only the message.
  const cudacompat::report& report() const noexcept;

 private:
  friend struct detail::explanation;
  struct details;
  errc code_ = {};
  std::shared_ptr<const details> details_;
};

}  // namespace cudacompat

namespace std {
template <>
struct is_error_code_enum<cudacompat::errc> : true_type {};
}  // namespace std
