#pragma once

#include <cstdint>

// The same type that cuda.h calls CUstream and the runtime calls cudaStream_t.
struct CUstream_st;

namespace cudacompat {

/// A stream of the runtime, of the driver or of ours; not owned.
///
/// The default stream means what it does to the runtime in the calling file: the thread's own under
/// `--default-stream per-thread`, else the legacy one. That is a template argument, so that files
/// built either way can share a program.
class stream_ref {
 public:
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  template <bool PerThread = true>
#else
  template <bool PerThread = false>
#endif
  // NOLINTNEXTLINE(google-explicit-constructor)
  stream_ref(CUstream_st* stream = nullptr) noexcept
      : stream_(PerThread && stream == nullptr ? per_thread_default() : stream) {
  }

  CUstream_st* native_handle() const noexcept { return stream_; }

 private:
  static CUstream_st* per_thread_default() noexcept {
    return reinterpret_cast<CUstream_st*>(std::uintptr_t{2});  // NOLINT(performance-no-int-to-ptr)
  }

  CUstream_st* stream_;
};

}  // namespace cudacompat
