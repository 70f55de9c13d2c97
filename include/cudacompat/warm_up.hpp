#pragma once

#include <cudacompat/select.hpp>

namespace cudacompat {

/// Runs `select(bundle)` on a background thread, in the context that the caller would use.
///
/// The handle owns the work: destroying it cancels and joins, and so does the end of the process.
/// Meanwhile any thread may select single kernels, and waits only for the parts that it needs.
/// The callbacks in the options run on the background thread.
class warm_up {
 public:
  struct progress_count {
    std::size_t done = 0;
    std::size_t total = 0;  ///< In parts. 0 until a candidate is being loaded.
  };

  /// Any failure, even to start the thread, is kept for `get()`.
  explicit warm_up(const bundle& code, const options& options = {}) noexcept;
  warm_up(warm_up&& other) noexcept;
  warm_up& operator=(warm_up&& other) noexcept;
  ~warm_up();

  /// It starts again from 0 with each candidate.
  progress_count progress() const noexcept;

  /// Whether `get()` would return at once.
  bool ready() const noexcept;

  /// Waits for the outcome, which is that of `select`. It can be called again.
  result<module> get() noexcept;

  /// Asks the work to stop at the next part; `get()` then gives `errc::cancelled`.
  void cancel() noexcept;

  class work;

 private:
  std::unique_ptr<work> work_;
};

}  // namespace cudacompat
