#pragma once

#include <cudacompat/machine.hpp>

#include <cstdint>
#include <cudacompat/detail/slot.hpp>
#include <memory>

#include "system/driver.hpp"

namespace cudacompat::load {

/// One life of a CUDA context. A handle cannot name that: the next life often has the same one.
///
/// Asking the driver about a destroyed context is only safe for a primary one, and only from 12.0
/// on. Every other context gets a marker, a one-byte allocation: it dies with the context, and the
/// driver never gives its buffer id to another.
class context {
 public:
  /// The calling thread's. With none, the primary context of `device` (0 if that is negative)
  /// becomes current. A primary context that was reset is started again, as the runtime would.
  /// A green context is a share of its device's primary one, and has that one's code and memory.
  static std::shared_ptr<const context> current(int device = -1);

  /// Fails unless the context of this id is, or can be made, the calling thread's current one.
  static void require_current(std::uint64_t id) {
    unsigned long long now = 0;
    const auto ask = detail::query_context_id.load(std::memory_order_acquire);
    if (ask(nullptr, &now) != system::status::success || now != id) make_current(id);
  }

  /// Likewise for the context of this code, and fails if its `__managed__` variables are gone.
  static void require_usable(const detail::code_ref& code) {
    require_current(code.context);
    if (code.managed_context != 0) require_managed(code.managed_context);
  }

  [[noreturn]] static void fail_for_lost_managed();

  /// No other thread may be using the library.
  static void forget_all() noexcept;

  context(const system::driver& cuda, void* handle);
  context(const context&) = delete;
  context& operator=(const context&) = delete;
  ~context();

  /// Success while it lives, `context_is_destroyed` once it is gone, or why the driver cannot tell.
  int state() const noexcept;
  bool is_gone() const noexcept { return state() == system::status::context_is_destroyed; }
  /// Fails if the driver cannot tell.
  bool confirm_alive() const;

  /// 0 if it has none.
  system::device_address marker() const { return marker_; }

  /// Runs `release()` with this context current, unless it is gone and took everything with it.
  template <class Release>
  void clean_up(const Release& release) const noexcept {
    if (is_gone()) return;
    void* current = nullptr;
    cuda.context_current(&current);
    const bool is_pushed =
        current != handle && cuda.context_push(handle) == system::status::success;
    release();
    if (is_pushed) cuda.context_pop(&current);
  }

  const system::driver& cuda;
  void* const handle;
  std::uint64_t id = 0;
  gpu_info gpu;

 private:
  static void make_current(std::uint64_t id);
  static void require_managed(std::uint64_t id);
  void place_marker();

  bool is_primary_ = false;
  system::device_address marker_ = 0;
  unsigned long long marker_id_ = 0;
};

/// Makes a context current on this thread for a while, unless it is already.
class context_scope {
 public:
  context_scope(const system::driver& cuda, void* handle);
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope();

 private:
  const system::driver& cuda_;
  bool is_pushed_ = false;
};

/// Lets this thread allocate and wait without breaking a stream capture that is under way.
class outside_capture {
 public:
  explicit outside_capture(const system::driver& cuda) : cuda_(cuda) { exchange(); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { exchange(); }

 private:
  void exchange() { is_active_ = is_active_ && cuda_.exchange_capture_mode(&mode_) == 0; }

  const system::driver& cuda_;
  int mode_ = 2;  // CU_STREAM_CAPTURE_MODE_RELAXED
  bool is_active_ = true;
};

/// Makes the primary context of a device current.
void activate_primary(const system::driver& cuda, int device);

/// Without its name, which is slow to ask for and needed only in messages.
gpu_info describe_gpu(const system::driver& cuda, int device);

/// Leaves the name empty if the driver does not tell.
void name_gpu(gpu_info& gpu);

}  // namespace cudacompat::load
