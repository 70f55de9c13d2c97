#include "system/driver.hpp"

#include <cudacompat/driver_table.hpp>

#include <algorithm>
#include <memory>

#include "common/explanation.hpp"
#include "common/failure.hpp"
#include "common/spelling.hpp"
#include "system/driver_errors.hpp"
#include "system/driver_symbols.hpp"
#include "system/process.hpp"

namespace cudacompat::system {
namespace {

// No lock guards these: a fork while one was held would hang the child.
std::atomic<const driver*> open_driver{nullptr};
std::atomic<const driver*> ready_driver{nullptr};
std::atomic<bool> forked{false};
std::atomic<bool> watches_fork{false};

}  // namespace

driver::driver() {
  std::string problem;
  library_ = shared_library::open_driver(problem);
  if (!library_) throw failure{missing_driver_error(problem)};

  int encoded = 0;
  const int result = get_version(&encoded);
  if (result != status::success) throw failure{start_error(*this, result)};
  version_ = {encoded / 1000, encoded % 1000 / 10};
  if (version_ < oldest_release.cuda) {
    const detail::explanation too_old{cat("The NVIDIA driver implements CUDA ", version_,
                                          ", and 7.0 is the least that can be used"),
                                      "GPUs from Fermi on have a newer one"};
    throw failure{too_old.as_error(errc::driver_too_old)};
  }
  if (const std::string cap = environment("CUDACOMPAT_MAX_DRIVER"); !cap.empty()) {
    version_ = std::min(version_,
                        with_subject("CUDACOMPAT_MAX_DRIVER", [&] { return parse_driver(cap); }));
  }
}

const driver& driver::opened() {
  if (is_forked()) throw failure{forked_error()};
  const driver* current = open_driver.load();
  if (current != nullptr) return *current;
  std::unique_ptr<const driver> made(new driver);
  on_unload(forget);
  return open_driver.compare_exchange_strong(current, made.get()) ? *made.release() : *current;
}

const driver& driver::ready() {
  if (const driver* started = if_ready()) return *started;
  const driver& cuda = opened();
  const int result =
      cuda.init ? call_guarded(cuda.init.get(), 0, status::unknown) : status::needs_newer_driver;
  if (result != status::success) throw failure{start_error(cuda, result)};
  if (!watches_fork.exchange(true)) {
    on_fork([] { forked = ready_driver.exchange(nullptr) != nullptr || forked; });
  }
  ready_driver = &cuda;
  return cuda;
}

const driver* driver::if_ready() noexcept { return ready_driver.load(std::memory_order_acquire); }

bool driver::is_forked() noexcept { return forked.load(); }

void driver::forget() noexcept {
  if (is_forked()) return;
  ready_driver = nullptr;
  delete open_driver.exchange(nullptr);
}

void* driver::symbol(const char* name) const {
  constexpr cuda_version has_all = std::rbegin(later_driver_symbols)->since;
  return version_ >= has_all || version_ >= first_driver_with(name) ? library_.symbol(name)
                                                                    : nullptr;
}

std::string driver::describe(int result) const {
  const char* words = nullptr;
  const bool is_known = get_error_string(result, &words) == status::success && words != nullptr;
  return is_known ? cat("error ", result, " (", words, ")") : cat("error ", result);
}

cudacompat::error driver::error_for(int result, std::string_view to) const {
  return call_error(*this, result, to);
}

void driver::fail(int result, const char* to) const { throw failure{error_for(result, to)}; }

}  // namespace cudacompat::system
