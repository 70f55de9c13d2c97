#include "format/host/linked_runtime.hpp"

#include "common/text.hpp"
#include "format/host/nvidia_libraries.hpp"

namespace cudacompat::format {
namespace {

/// A string that the static runtime has from this version on. Each is in two pieces here, since an
/// app that links this file would otherwise be taken for the runtime.
struct runtime_mark {
  cuda_version since;
  const char* start;
  const char* rest;
};

constexpr runtime_mark any_runtime = {{}, "cudaError", "InsufficientDriver"};
constexpr runtime_mark runtime_marks[] = {{{13, 0}, "cu", "MemDiscardBatchAsync"},
                                          {{12, 0}, "cudaError", "CdpNotSupported"},
                                          {{11, 0}, "cu", "CtxResetPersistingL2Cache"},
                                          {{10, 2}, "cudaError", "GraphExecUpdateFailure"},
                                          {{10, 1}, "cudaError", "CompatNotSupportedOnDevice"},
                                          {{10, 0}, "cudaError", "StreamCaptureUnsupported"},
                                          {{9, 0}, "cudaError", "CooperativeLaunchTooLarge"},
                                          {{8, 0}, "cudaError", "NvlinkUncorrectable"}};

bool has_mark(const file_contents& file, const runtime_mark& mark) {
  return file.has_in_data(cat(mark.start, mark.rest, '\0'));
}

}  // namespace

cuda_version linked_runtime(const file_contents& file) {
  for (const std::string_view library : file.libraries) {
    if (is_runtime_library(library)) return toolkit_of_library(library);
  }
  if (!has_mark(file, any_runtime)) return {};  // Ours makes the names of errors at run time.
  for (const runtime_mark& mark : runtime_marks) {
    if (has_mark(file, mark)) return mark.since;
  }
  return {};
}

}  // namespace cudacompat::format
