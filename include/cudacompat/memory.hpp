#pragma once

#include <cudacompat/detail/visibility.hpp>
#include <cudacompat/result.hpp>
#include <cudacompat/stream_ref.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>

// Just enough to do without the CUDA runtime, which cannot start on a driver of an older major.
// All of it works in the context that `select` uses, and mixes freely with the runtime.
namespace cudacompat {
namespace detail {

result<std::shared_ptr<void>> allocate(std::size_t count, std::size_t element_size) noexcept;
/// Waits for the copy if `wait` is set.
result<void> copy(void* to, const void* from, std::size_t bytes, stream_ref stream,
                  bool wait) noexcept;
error too_many_elements(std::size_t count, std::size_t capacity) noexcept;

}  // namespace detail

/// Makes the primary context of this device current on this thread, like `cudaSetDevice`. It fails
/// with `errc::wrong_device` if there is no such GPU, and as `probe` does.
result<void> use_device(int ordinal) noexcept;

/// Waits for all work in the current context. A kernel's fault gives `errc::context_lost`.
result<void> synchronize() noexcept;
/// Likewise for one stream.
result<void> synchronize(stream_ref stream) noexcept;

/// Copies between host and device memory in any direction, in the order of `stream`. Both ranges
/// must last until then. One that the driver refuses gives `errc::driver_error`.
template <class T>
CUDACOMPAT_LOCAL result<void> copy_async(T* to, const T* from, std::size_t count,
                                         stream_ref stream) noexcept {
  return detail::copy(to, from, count * sizeof(T), stream, false);
}

/// Likewise, and waits for the copy.
template <class T>
CUDACOMPAT_LOCAL result<void> copy(T* to, const T* from, std::size_t count,
                                   stream_ref stream = {}) noexcept {
  return detail::copy(to, from, count * sizeof(T), stream, true);
}

/// Owns device memory. It may outlive its context.
template <class T>
class device_buffer {
  static_assert(std::is_trivially_copyable_v<T>, "cudacompat: device memory is copied as bytes");

 public:
  device_buffer() = default;
  device_buffer(device_buffer&&) noexcept = default;
  device_buffer& operator=(device_buffer&&) noexcept = default;

  /// In the context that `select` would use, and not initialised. It fails with
  /// `errc::out_of_memory`, and as `probe` does.
  CUDACOMPAT_LOCAL static result<device_buffer> allocate(std::size_t count) noexcept {
    result<std::shared_ptr<void>> memory = detail::allocate(count, sizeof(T));
    if (!memory) return memory.error();
    device_buffer made;
    made.memory_ = std::move(memory.value());
    made.size_ = count;
    return result<device_buffer>(std::move(made));
  }

  /// `allocate`, and then `write`.
  CUDACOMPAT_LOCAL static result<device_buffer> copy_of(const T* values,
                                                        std::size_t count) noexcept {
    result<device_buffer> made = allocate(count);
    if (!made) return made;
    if (result<void> done = made.value().write(values, count); !done) return done.error();
    return made;
  }

  /// Null if the buffer is empty or has been moved from.
  T* data() const noexcept { return static_cast<T*>(memory_.get()); }
  std::size_t size() const noexcept { return memory_ ? size_ : 0; }

  /// Both wait for the work that is already in `stream`, and for the copy. More than `size()`
  /// elements give `errc::invalid_argument`.
  CUDACOMPAT_LOCAL result<void> write(const T* values, std::size_t count,
                                      stream_ref stream = {}) const noexcept {
    if (count > size()) return detail::too_many_elements(count, size());
    return cudacompat::copy(data(), values, count, stream);
  }
  CUDACOMPAT_LOCAL result<void> read(T* values, std::size_t count,
                                     stream_ref stream = {}) const noexcept {
    if (count > size()) return detail::too_many_elements(count, size());
    return cudacompat::copy(values, data(), count, stream);
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

/// Owns a stream that waits for the legacy default stream, as one from `cudaStreamCreate` does.
/// Copies share it. It may outlive its context.
class stream {
 public:
  /// In the context that `select` would use. It fails as `probe` does.
  static result<stream> create() noexcept;

  CUstream_st* native_handle() const noexcept { return stream_.get(); }
  operator stream_ref() const noexcept { return stream_.get(); }  // NOLINT(google-explicit-*)

 private:
  std::shared_ptr<CUstream_st> stream_;
};

}  // namespace cudacompat
