#pragma once

#include <cudacompat/error.hpp>

// Neither try.hpp nor outcome.hpp: they do not compile under nvcc 13.
#include <boost/outcome/basic_result.hpp>

namespace cudacompat {
namespace detail {

/// Both print to stderr and call `std::terminate`.
[[noreturn]] void value_of_error(const error& failure) noexcept;
[[noreturn]] void error_of_value() noexcept;

struct terminate_with_message : BOOST_OUTCOME_V2_NAMESPACE::policy::base {
  template <class Result>
  static constexpr void wide_value_check(Result&& self) {
    if (!base::_has_value(self)) value_of_error(base::_error(self));
  }
  template <class Result>
  static constexpr void wide_error_check(Result&& self) {
    if (!base::_has_error(self)) error_of_value();
  }
};

}  // namespace detail

/// A value or an `error`. `.value()` on an error terminates with its message, in every build mode.
template <class T>
using result = BOOST_OUTCOME_V2_NAMESPACE::basic_result<T, error, detail::terminate_with_message>;

}  // namespace cudacompat
