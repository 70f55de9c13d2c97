#pragma once

#include <string_view>
#include <vector>

#include "format/host/host_file.hpp"

// Our runtime leaves strings in whatever links it, by which a stripped file can be judged. The one
// of each call names the oldest entry point of the driver with which that call works, and the
// linker drops it with a call that is not used.
#define CUDACOMPAT_RUNTIME_MARK "cudacompat runtime:"
#define CUDACOMPAT_CALL_MARK(call, entry_point) CUDACOMPAT_RUNTIME_MARK call ":" entry_point

namespace cudacompat::format {

struct runtime_call {
  std::string_view name;
  std::string_view entry_point;  ///< Empty if any driver will do.
};

/// From a mark.
runtime_call read_call_mark(std::string_view mark);

/// What a file holds of our runtime.
struct own_runtime {
  explicit own_runtime(const file_contents& file);

  bool is_present() const { return !calls.empty(); }

  std::vector<runtime_call> calls;
  /// It has every call, used or not, as the library itself does.
  bool is_whole = false;
};

}  // namespace cudacompat::format
