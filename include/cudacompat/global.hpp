#pragma once

#include <cudacompat/detail/slot.hpp>
#include <cudacompat/result.hpp>
#include <cudacompat/stream_ref.hpp>

#include <type_traits>
#include <vector>

namespace cudacompat {

namespace detail {

struct variable_place {
  std::size_t bytes = 0;
  /// One, but for a constant that a bundle of format 1 has in several parts.
  std::vector<void*> copies;
};

struct variable_ref {
  handle in;
  std::shared_ptr<const variable_place> place;
};

/// A range of a variable, in elements of `element_size` bytes.
struct element_range {
  std::size_t first;
  std::size_t count;
  std::size_t element_size;
};

enum class completion { in_stream, on_return };

result<variable_ref> find_variable(const handle& in, std::string_view name,
                                   std::size_t element_size) noexcept;
result<void> write_variable(const variable_ref& variable, const void* from, element_range range,
                            stream_ref stream, completion done) noexcept;
result<void> read_variable(const variable_ref& variable, void* to, element_range range,
                           stream_ref stream, completion done) noexcept;

}  // namespace detail

/// A `__constant__`, `__device__` or `__managed__` variable: one `T`, or an array of them.
///
/// The other side of a copy may be pageable, pinned, managed or device memory. A write has taken
/// pageable values by the time that it returns, even when a graph captures it; any other memory is
/// read in the stream's turn. A range beyond the variable gives `errc::invalid_argument`, and a
/// copy outside the variable's context `errc::wrong_context` or `errc::context_lost`.
template <class T>
class global {
  static_assert(std::is_trivially_copyable_v<T>, "cudacompat: a variable is copied as bytes");

 public:
  explicit global(detail::variable_ref variable) noexcept : variable_(std::move(variable)) {}

  std::size_t size() const noexcept { return size_bytes() / element_size; }
  std::size_t size_bytes() const noexcept { return variable_.place->bytes; }

  /// In device memory, as from `cudaGetSymbolAddress`. Null only for a constant that a bundle of
  /// format 1 has several copies of.
  T* address() const noexcept {
    const std::vector<void*>& copies = variable_.place->copies;
    return copies.size() == 1 ? static_cast<T*>(copies.front()) : nullptr;
  }

  /// After the work in the legacy default stream, and complete on return.
  CUDACOMPAT_LOCAL result<void> write(const T& value) const noexcept { return write(&value, 1); }
  CUDACOMPAT_LOCAL result<void> write(const T* values, std::size_t count,
                                      std::size_t first = 0) const noexcept {
    return detail::write_variable(variable_, values, {first, count, element_size}, legacy_stream(),
                                  detail::completion::on_return);
  }

  /// In the order of `stream`, which may be capturing.
  CUDACOMPAT_LOCAL result<void> write(stream_ref stream, const T& value) const noexcept {
    return write(stream, &value, 1);
  }
  CUDACOMPAT_LOCAL result<void> write(stream_ref stream, const T* values, std::size_t count,
                                      std::size_t first = 0) const noexcept {
    return detail::write_variable(variable_, values, {first, count, element_size}, stream,
                                  detail::completion::in_stream);
  }

  /// Waits for the work that is already in `stream`, and for the copy.
  CUDACOMPAT_LOCAL result<void> read(T* values, std::size_t count, std::size_t first = 0,
                                     stream_ref stream = {}) const noexcept {
    return detail::read_variable(variable_, values, {first, count, element_size}, stream,
                                 detail::completion::on_return);
  }
  CUDACOMPAT_LOCAL result<T> read(stream_ref stream = {}) const noexcept {
    T value{};
    if (result<void> done = read(&value, 1, 0, stream); !done) return done.error();
    return BOOST_OUTCOME_V2_NAMESPACE::success(value);
  }

  /// In the order of `stream`, which may be capturing. `values` must last until then.
  CUDACOMPAT_LOCAL result<void> read(stream_ref stream, T* values, std::size_t count,
                                     std::size_t first = 0) const noexcept {
    return detail::read_variable(variable_, values, {first, count, element_size}, stream,
                                 detail::completion::in_stream);
  }

 private:
  static constexpr std::size_t element_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  /// Not the default stream, whose meaning may differ between the files that share this class.
  static stream_ref legacy_stream() noexcept {
    return reinterpret_cast<CUstream_st*>(std::uintptr_t{1});  // NOLINT(performance-no-int-to-ptr)
  }

  detail::variable_ref variable_;
};

}  // namespace cudacompat
