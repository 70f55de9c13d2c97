#pragma once

#include <cudacompat/detail/slot.hpp>
#include <cudacompat/result.hpp>
#include <cudacompat/stream_ref.hpp>

#include <type_traits>

namespace cudacompat {
namespace detail {

struct variable_ref {
  handle in;
  std::uint32_t index = 0;
  std::size_t bytes = 0;
  void* address = nullptr;
};

/// A range of a variable, in elements of `element_size` bytes.
struct element_range {
  std::size_t first;
  std::size_t count;
  std::size_t element_size;
};

result<variable_ref> find_variable(const handle& in, std::string_view name,
                                   std::size_t element_size) noexcept;
/// Waits for the copy if `stream` is null.
result<void> write_variable(const variable_ref& variable, const void* from, element_range range,
                            const stream_ref* stream) noexcept;
result<void> read_variable(const variable_ref& variable, void* to, element_range range,
                           stream_ref stream) noexcept;

}  // namespace detail

/// A `__constant__`, `__device__` or `__managed__` variable: one `T`, or an array of them.
///
/// A write has read its source by the time that it returns, even when it is captured in a graph.
template <class T>
class global {
  static_assert(std::is_trivially_copyable_v<T>, "cudacompat: a variable is copied as bytes");

 public:
  explicit global(detail::variable_ref variable) noexcept : variable_(std::move(variable)) {}

  std::size_t size() const noexcept { return variable_.bytes / element_size; }
  std::size_t size_bytes() const noexcept { return variable_.bytes; }

  /// Null for a `__constant__`, which may have several copies.
  T* address() const noexcept { return static_cast<T*>(variable_.address); }

  /// Complete on return.
  CUDACOMPAT_LOCAL result<void> write(const T& value) const noexcept { return write(&value, 1); }
  CUDACOMPAT_LOCAL result<void> write(const T* values, std::size_t count,
                                      std::size_t first = 0) const noexcept {
    return detail::write_variable(variable_, values, {first, count, element_size}, nullptr);
  }

  /// In the order of `stream`, which may be capturing.
  CUDACOMPAT_LOCAL result<void> write(stream_ref stream, const T& value) const noexcept {
    return write(stream, &value, 1);
  }
  CUDACOMPAT_LOCAL result<void> write(stream_ref stream, const T* values, std::size_t count,
                                      std::size_t first = 0) const noexcept {
    return detail::write_variable(variable_, values, {first, count, element_size}, &stream);
  }

  /// Waits for the work that is already in `stream`.
  CUDACOMPAT_LOCAL result<void> read(T* values, std::size_t count, std::size_t first = 0,
                                     stream_ref stream = {}) const noexcept {
    return detail::read_variable(variable_, values, {first, count, element_size}, stream);
  }
  CUDACOMPAT_LOCAL result<T> read(stream_ref stream = {}) const noexcept {
    T value{};
    if (result<void> done = read(&value, 1, 0, stream); !done) return done.error();
    return BOOST_OUTCOME_V2_NAMESPACE::success(value);
  }

 private:
  static constexpr std::size_t element_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  detail::variable_ref variable_;
};

}  // namespace cudacompat
