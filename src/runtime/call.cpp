#include "runtime/call.hpp"

#include <cudacompat/driver_table.hpp>

#include <utility>

#include "common/failure.hpp"
#include "common/spelling.hpp"
#include "runtime/contexts.hpp"
#include "runtime/errors.hpp"
#include "system/driver.hpp"
#include "system/driver_errors.hpp"
#include "system/driver_symbols.hpp"

namespace cudacompat::runtime {
namespace {

error too_old_for(const char* mark, const char* entry_point) {
  const int branch = release_of(system::first_driver_with(entry_point)).branch;
  const cuda_version driver = system::driver::opened().version();
  const bool is_newer = branch > release_of(driver).branch;
  return {errc::driver_too_old,
          cat(format::read_call_mark(mark).name, " needs ", entry_point, ", which driver ",
              driver_name(driver), " lacks; update the NVIDIA driver",
              is_newer ? cat(" to ", branch, " or later.") : "."),
          system::status::needs_newer_driver};
}

/// Only within a catch block.
cudaError_t record_exception(const char* mark) noexcept {
  try {
    try {
      throw;
    } catch (cudaError_t status) {  // NOLINT(misc-throw-by-value-catch-by-reference)
      return status;
    } catch (const missing_entry_point& missing) {
      throw failure{too_old_for(mark, missing.name)};
    }
  } catch (...) {
    return explain_failure(current_error());
  }
}

cudaError_t after_failure(cudaError_t status, const char* mark, needs needed,
                          cudaError_t (*body)(const void*), const void* arguments) noexcept {
  thread_state& thread = this_thread();
  if (lacks_context(status) && needed == needs::context && !has_live_context()) {
    try {
      start(needed);
      status = body(arguments);
    } catch (...) {
      status = record_exception(mark);
    }
  }
  if (status == cudaErrorInitializationError && system::driver::is_forked())
    explain_failure(system::forked_error());
  const char* explanation = std::exchange(thread.fresh_explanation, nullptr);
  if (status == cudaSuccess || status == cudaErrorNotReady) return status;
  thread.explanation = explanation;
  return thread.last_error = thread.latest_failure = status;
}

}  // namespace

cudaError_t run_call(const char* mark, needs needed, cudaError_t (*body)(const void*),
                     const void* arguments) noexcept {
  cudaError_t status = cudaSuccess;
  try {
    if (this_thread().started < needed) start(needed);
    status = body(arguments);
  } catch (...) {
    status = record_exception(mark);
  }
  return status == cudaSuccess || status == cudaErrorNotReady
             ? status
             : after_failure(status, mark, needed, body, arguments);
}

}  // namespace cudacompat::runtime
