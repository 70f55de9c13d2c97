#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace cudacompat::detail {

/// Whether it is a null pointer or an empty `std::function`.
template <class Callable>
inline bool is_empty_callable(const Callable& callable) {
  if constexpr (!std::is_empty_v<Callable> && std::is_constructible_v<bool, const Callable&>) {
    return !callable;
  } else {
    return false;
  }
}

/// Carries a callable into the library. `std::function` would do, but its header would add a third
/// to what ours cost in every file that includes them.
template <class Result, class Argument>
class callback {
 public:
  callback(std::nullptr_t = nullptr) noexcept {}  // NOLINT(google-explicit-constructor)

  /// Empty for a null pointer or an empty `std::function`.
  template <class Callable,
            class = std::enable_if_t<std::is_invocable_r_v<Result, Callable&, Argument>>>
  callback(Callable callable) {  // NOLINT(google-explicit-constructor)
    if (is_empty_callable(callable)) return;
    state_ = std::make_shared<Callable>(std::move(callable));
    call_ = [](void* state, Argument argument) {
      return static_cast<Result>((*static_cast<Callable*>(state))(argument));
    };
  }

  explicit operator bool() const noexcept { return call_ != nullptr; }
  Result operator()(Argument argument) const { return call_(state_.get(), argument); }

 private:
  std::shared_ptr<void> state_;
  Result (*call_)(void*, Argument) = nullptr;
};

}  // namespace cudacompat::detail
