#pragma once

#include <cudacompat/error.hpp>

#include <string>

namespace cudacompat::detail {

/// What went wrong, and what to do about it.
struct explanation {
  std::string cause;   ///< The start of a sentence.
  std::string remedy;  ///< A clause in the imperative; may be empty.

  std::string sentence() const { return cause + (remedy.empty() ? "" : "; ") + remedy + '.'; }

  /// An error whose message is that sentence.
  error as_error(errc code, int driver_status = 0) const;

  /// An error that was not made from one has its whole message as the cause.
  static explanation of(const error& failure);
};

}  // namespace cudacompat::detail
