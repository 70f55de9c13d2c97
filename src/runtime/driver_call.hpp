#pragma once

#include <atomic>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "runtime/toolkit.hpp"

namespace cudacompat::runtime {

template <class T, class = void>
inline constexpr std::size_t size_if_known = 0;
template <class T>
inline constexpr std::size_t
    size_if_known<T, std::enable_if_t<std::is_object_v<T>, std::void_t<char[sizeof(T)]>>> =
        sizeof(T);  // NOLINT(bugprone-sizeof-expression)

/// The other API's name for the same value. It does not compile if the two, or what they point at,
/// differ in size.
template <class To, class From>
To as(const From& value) {
  constexpr bool are_numbers = (std::is_arithmetic_v<To> || std::is_enum_v<To>) &&
                               (std::is_arithmetic_v<From> || std::is_enum_v<From>);
  if constexpr (are_numbers || std::is_convertible_v<From, To>) {
    return static_cast<To>(value);
  } else {
    static_assert(size_if_known<To> == size_if_known<From>);
    if constexpr (std::is_pointer_v<To> && std::is_pointer_v<From>) {
      constexpr std::size_t to = size_if_known<std::remove_pointer_t<To>>;
      constexpr std::size_t from = size_if_known<std::remove_pointer_t<From>>;
      static_assert(to == from || to == 0 || from == 0);
    }
    To same;
    std::memcpy(static_cast<void*>(&same), &value, size_if_known<To>);
    return same;
  }
}

/// Thrown by a call of an entry point that the driver lacks.
struct missing_entry_point {
  const char* name;
};

/// Looked up once, whether it is found or not.
class driver_symbol {
 public:
  constexpr explicit driver_symbol(const char* name) : name_(name) {}

  /// Whether the driver has it. Fails if there is no driver.
  explicit operator bool() const {
    return found_.load(std::memory_order_relaxed) != nullptr || look_up() != nullptr;
  }

 protected:
  void* address() const {
    void* found = found_.load(std::memory_order_relaxed);
    return found != nullptr ? found : require();
  }

 private:
  void* look_up() const;
  void* require() const;

  const char* name_;
  mutable std::atomic<void*> found_{nullptr};
  mutable std::atomic<bool> is_missing_{false};
};

template <class Pointer>
class driver_function;

/// Takes the arguments of either API. The two number their errors alike.
template <class... Parameters>
class driver_function<CUresult (*)(Parameters...)> : public driver_symbol {
 public:
  using driver_symbol::driver_symbol;

  template <class... Arguments>
  cudaError_t operator()(Arguments... arguments) const {
    const auto function = reinterpret_cast<CUresult (*)(Parameters...)>(address());
    return static_cast<cudaError_t>(function(as<Parameters>(arguments)...));
  }
};

}  // namespace cudacompat::runtime

#define CUDACOMPAT_DRIVER_FUNCTION(symbol, ...)                              \
  ([]() -> const auto& {                                                     \
    static ::cudacompat::runtime::driver_function<__VA_ARGS__> only(symbol); \
    return only;                                                             \
  }())

/// The driver's entry point of exactly this name, which cuda.h must not have renamed.
#define CU(name) CUDACOMPAT_DRIVER_FUNCTION(#name, CUDACOMPAT_TYPE_OF(#name, name))
#define CUDACOMPAT_TYPE_OF(symbol, name) \
  std::enable_if_t<std::string_view(symbol) == #name, decltype(&name)>

/// One whose name cuda.h gives to a later form: with the same parameters, or with those of `type`.
#define CU_FIRST(name) CUDACOMPAT_DRIVER_FUNCTION(#name, decltype(&name))
#define CU_AS(name, ...) CUDACOMPAT_DRIVER_FUNCTION(#name, __VA_ARGS__)

/// The form of a synchronous entry point that works in the thread's own default stream.
#define CU_PER_THREAD(name) CUDACOMPAT_DRIVER_FUNCTION(#name "_ptds", decltype(&name))
