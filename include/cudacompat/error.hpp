#pragma once

#include <cudacompat/report.hpp>

#include <memory>
#include <string>
#include <system_error>

namespace cudacompat {

enum class errc {
  // The machine.
  no_driver = 1,
  stub_driver,
  no_device,
  driver_mismatch,                    ///< CUDA error 803.
  forward_compatibility_unsupported,  ///< CUDA error 804.
  driver_not_responding,              ///< CUDA error 999. It may pass, so it is worth a retry.
  driver_too_old,
  forked,

  // The code.
  no_compatible_code,
  compile_failed,
  invalid_image,
  unsupported_format,

  // The request.
  kernel_not_found,
  variable_not_found,
  ambiguous_name,
  signature_mismatch,
  duplicate_variable,
  wrong_device,
  wrong_context,
  invalid_argument,
  cancelled,

  // The moment.
  out_of_memory,
  context_lost,
  launch_failed,
  driver_error,
  io_error,
};

const std::error_category& error_category() noexcept;

inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), error_category()};
}

namespace detail {
struct explanation;
}

/// A failure with its whole explanation. Cheap to copy.
class error {
 public:
  error() = default;
  error(errc code, std::string message, int driver_status = 0);
  error(errc code, std::string message, int driver_status, cudacompat::report log);

  /// Carries no explanation, and so needs no memory.
  explicit error(errc code) noexcept : code_(code) {}

  std::error_code code() const noexcept { return make_error_code(code_); }

  /// One sentence: the cause, and a remedy that this machine can reach.
  std::string message() const;

  /// The `CUresult` behind it, or 0.
  int driver_status() const noexcept;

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
