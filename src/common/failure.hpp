#pragma once

#include <cudacompat/result.hpp>

#include <exception>
#include <new>

#include "common/text.hpp"

// Inside the library an error travels as an exception. Every public function runs in `guarded`,
// so none reaches the app.
namespace cudacompat {

struct failure {
  cudacompat::error error;
};

[[noreturn]] void fail_with(errc code, std::initializer_list<std::string_view> sentence);

/// Joins the sentence as `cat` does.
template <class... Pieces>
[[noreturn]] void fail(errc code, const Pieces&... sentence) {
  fail_with(code, {detail::as_text(sentence)...});
}

/// Only within a catch block.
error current_error() noexcept;

template <class Work>
auto guarded(const Work& work) noexcept -> result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return BOOST_OUTCOME_V2_NAMESPACE::success();
    } else {
      return BOOST_OUTCOME_V2_NAMESPACE::success(work());
    }
  } catch (...) {
    return current_error();
  }
}

/// For work whose failure is of no consequence.
template <class Work>
void ignoring_failure(const Work& work) noexcept {
  static_cast<void>(guarded(work));
}

/// Puts what was being read in front of the sentence of any failure.
template <class Work>
auto with_subject(std::string_view subject, const Work& work) {
  try {
    return work();
  } catch (const failure& cause) {
    fail(static_cast<errc>(cause.error.code().value()), subject, ": ", cause.error.message());
  }
}

}  // namespace cudacompat
