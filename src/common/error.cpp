#include <cudacompat/error.hpp>

#include <cstdio>

#include "common/explanation.hpp"
#include "common/failure.hpp"
#include "common/immortal.hpp"

namespace cudacompat {
namespace {

const char* summary(errc code) {
  switch (code) {
    case errc::no_driver: return "no NVIDIA driver";
    case errc::stub_driver: return "the driver is the toolkit's stub";
    case errc::no_device: return "no NVIDIA GPU";
    case errc::driver_mismatch: return "the driver library does not match the kernel module";
    case errc::forward_compatibility_unsupported: return "no forward compatibility on this GPU";
    case errc::driver_not_responding: return "the driver is not responding";
    case errc::driver_too_old: return "the driver is too old";
    case errc::forked: return "CUDA cannot be used after fork";
    case errc::no_compatible_code: return "no code for this GPU and driver";
    case errc::compile_failed: return "the source did not compile";
    case errc::invalid_image: return "damaged GPU code";
    case errc::unsupported_format: return "unsupported format";
    case errc::kernel_not_found: return "no such kernel";
    case errc::variable_not_found: return "no such variable";
    case errc::ambiguous_name: return "ambiguous name";
    case errc::signature_mismatch: return "the type does not match the GPU code";
    case errc::duplicate_variable: return "a variable would exist twice";
    case errc::wrong_device: return "not the current context's device";
    case errc::wrong_context: return "selected in another context";
    case errc::invalid_argument: return "invalid argument";
    case errc::cancelled: return "cancelled";
    case errc::out_of_memory: return "out of memory";
    case errc::context_lost: return "the context is gone or broken";
    case errc::launch_failed: return "the launch failed";
    case errc::driver_error: return "the driver reported an error";
    case errc::io_error: return "a file could not be read or written";
  }
  return "no error";
}

struct category final : std::error_category {
  const char* name() const noexcept override { return "cudacompat"; }
  std::string message(int code) const override { return summary(static_cast<errc>(code)); }
};

}  // namespace

struct error::details {
  std::string message;
  int driver_status;
  cudacompat::report log;
  detail::explanation parts = {};
};

const std::error_category& error_category() noexcept { return immortal<category>(); }

error::error(errc code, std::string message, int driver_status)
    : error(code, std::move(message), driver_status, {}) {}

error::error(errc code, std::string message, int driver_status, cudacompat::report log)
    : code_(code) {
  log.error = message;
  details_ = std::make_shared<details>(details{std::move(message), driver_status, std::move(log)});
}

std::string error::message() const { return details_ ? details_->message : summary(code_); }

int error::driver_status() const noexcept { return details_ ? details_->driver_status : 0; }

const report& error::report() const noexcept {
  return details_ ? details_->log : immortal<const cudacompat::report>();
}

error detail::explanation::as_error(errc code, int driver_status) const {
  error made(code, sentence(), driver_status);
  error::details whole = *made.details_;
  whole.parts = *this;
  made.details_ = std::make_shared<error::details>(std::move(whole));
  return made;
}

detail::explanation detail::explanation::of(const error& failure) {
  if (failure.details_ && !failure.details_->parts.cause.empty()) return failure.details_->parts;
  const std::string message = failure.message();
  return {message.substr(0, message.size() - (message.ends_with(".") ? 1 : 0)), ""};
}

void fail_with(errc code, std::initializer_list<std::string_view> sentence) {
  throw failure{error(code, detail::concatenate(sentence))};
}

error current_error() noexcept {
  try {
    try {
      throw;
    } catch (const failure& known) {
      return known.error;
    } catch (const std::bad_alloc&) {
      return error(errc::out_of_memory);
    } catch (const std::system_error& cause) {
      return {errc::io_error, printable(cause.what())};
    } catch (const std::exception& cause) {
      return {errc::invalid_argument, cat("An exception was thrown: ", printable(cause.what()))};
    } catch (...) {
      return {errc::invalid_argument, "A callback threw an exception."};
    }
  } catch (...) {
    return error(errc::out_of_memory);
  }
}

void detail::value_of_error(const error& failure) noexcept {
  std::fprintf(stderr, "cudacompat: .value() on an error: %s\n", failure.message().c_str());
  std::terminate();
}

void detail::error_of_value() noexcept {
  std::fputs("cudacompat: .error() on a result that holds a value\n", stderr);
  std::terminate();
}

}  // namespace cudacompat
