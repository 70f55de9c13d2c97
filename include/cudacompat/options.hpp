#pragma once

#include <cudacompat/candidate.hpp>

#include <cstdint>
#include <cudacompat/detail/callback.hpp>
#include <cudacompat/detail/visibility.hpp>
#include <memory>
#include <string_view>
#include <type_traits>

namespace cudacompat {

class module;

namespace detail {

struct settings;
struct options_access;

/// What can be compared of a callable: its address if it is a plain function, else its type.
struct callable_kind {
  std::uintptr_t identity;
  bool has_state;  ///< Another of the same identity may then answer differently.
};

template <class Callable>
CUDACOMPAT_LOCAL callable_kind kind_of(const Callable& callable) {
  static char of_this_type = 0;
  if constexpr (std::is_pointer_v<Callable>) {
    return {reinterpret_cast<std::uintptr_t>(callable), false};
  } else {
    return {reinterpret_cast<std::uintptr_t>(&of_this_type), !std::is_empty_v<Callable>};
  }
}

}  // namespace detail

/// How to select. Immutable: each method returns a changed copy, and can throw `std::bad_alloc`.
///
/// Equal options share a module, and so its variables. Vetoes are equal if they have one type and
/// rule out the same code built ahead, and self-tests if they have one type; so they may be made
/// anew for each call, and each is obeyed. Options kept in a variable select faster. An empty
/// callback is ignored.
class options {
 public:
  /// The device whose primary context to use if the thread has none. Default: 0.
  [[nodiscard]] options device(int ordinal) const;

  /// As `-Dname=value`. Code built ahead with another value, or with none, is not served. A name or
  /// value that cannot be a macro makes `select` fail with `errc::invalid_argument`.
  [[nodiscard]] options define(std::string_view name, std::string_view value = "1") const;

  /// Each `select` makes a new module with its own variables, unloaded with its last handle.
  [[nodiscard]] options private_instance() const;

  /// Cubins only: nothing is compiled on this machine.
  [[nodiscard]] options forbid_jit() const;

  /// Embedded source ranks before the code that was built ahead.
  [[nodiscard]] options prefer_source() const;

  /// A copy of NVRTC, or its folder, that ranks before the equally good ones found by search.
  [[nodiscard]] options nvrtc(std::string_view path) const;

  /// `bool(const candidate&)`: true rules the candidate out. It sees cached results too.
  template <class Predicate>
  [[nodiscard]] options veto(Predicate forbids) const {
    const detail::callable_kind kind = detail::kind_of(forbids);
    return with_veto(std::move(forbids), kind);
  }

  /// `bool(const module&)`: false moves on to the next candidate. The module is a private trial of
  /// the candidate, so nothing that the test writes to its variables is left behind.
  template <class Test>
  [[nodiscard]] options self_test(Test passes) const {
    const detail::callable_kind kind = detail::kind_of(passes);
    return with_self_test(std::move(passes), kind);
  }

  /// `void(std::string_view)`: gets a line for each fallback, for the outcome, and before each
  /// compile. It is called on the selecting thread, and has no part in a module's identity.
  [[nodiscard]] options log(detail::callback<void, std::string_view> sink) const;

 private:
  friend struct detail::options_access;

  options with_veto(detail::callback<bool, const candidate&> forbids,
                    detail::callable_kind kind) const;
  options with_self_test(detail::callback<bool, const cudacompat::module&> passes,
                         detail::callable_kind kind) const;

  std::uint64_t key_ = 0;
  int device_ = -1;
  std::shared_ptr<const detail::settings> settings_;
};

namespace detail {

struct options_access {
  static std::uint64_t key(const options& given) noexcept { return given.key_; }
  static bool allows_device(const options& given, int ordinal) noexcept {
    return given.device_ < 0 || given.device_ == ordinal;
  }
  /// Negative if none was named.
  static int device(const options& given) noexcept { return given.device_; }
  static const settings& settings_of(const options& given) noexcept;
  static options with(const options& given, settings changed);
};

}  // namespace detail
}  // namespace cudacompat
