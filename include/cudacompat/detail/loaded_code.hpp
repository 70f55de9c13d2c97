#pragma once

#include <cudacompat/global.hpp>

namespace cudacompat::detail {

report report_of(const code_ref& code);

/// What modules and kernels have in common.
class loaded_code {
 public:
  explicit loaded_code(handle loaded) noexcept : handle_(std::move(loaded)) {}

  /// What the code was compiled for, which may be lower than the GPU. Host code that must agree
  /// with the kernel's `__CUDA_ARCH__` branches on this.
  architecture target() const noexcept { return handle_.code.target; }

  /// How it was chosen. Empty once its context is gone.
  CUDACOMPAT_LOCAL cudacompat::report report() const { return report_of(handle_.code); }

  /// Finds a variable, and loads it if no kernel has yet. Where two sources have one of this name,
  /// a kernel finds that of its own. It fails with `errc::variable_not_found`,
  /// `errc::ambiguous_name`, or `errc::signature_mismatch` if its size is no multiple of that of
  /// `T`.
  template <class T>
  CUDACOMPAT_LOCAL result<cudacompat::global<T>> global(std::string_view name) const noexcept {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    result<variable_ref> found = find_variable(handle_, name, sizeof(T));
    if (!found) return found.error();
    return cudacompat::global<T>(std::move(found.value()));
  }

 protected:
  const handle& loaded() const noexcept { return handle_; }

 private:
  handle handle_;
};

}  // namespace cudacompat::detail
