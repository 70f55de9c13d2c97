// Libraries, the driver's entry points, versions and logs.
#include <algorithm>

#include "common/failure.hpp"
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "runtime/execution.hpp"
#include "runtime/kernels.hpp"
#include "system/driver.hpp"
#include "system/driver_symbols.hpp"

namespace cudacompat::runtime {
namespace {

/// Whether the form that `symbol` has in `version` came after this driver. An earlier form would
/// have other parameters than the caller expects.
bool is_newer_than_driver(const char* symbol, int version, int driver) {
  const auto came_between = [&](const char* suffix) {
    const int since = encoded(system::first_driver_with(cat(symbol, suffix)));
    return since > driver && since <= version;
  };
  return came_between("") || came_between("_v2") || came_between("_v3") || came_between("_v4");
}

cudaError_t find_entry_point(cudaStream_t default_stream, const char* symbol, void** found,
                             unsigned wanted, unsigned long long flags,
                             cudaDriverEntryPointQueryResult* outcome) {
  require(symbol != nullptr && found != nullptr && flags <= cudaEnablePerThreadDefaultStream);
  if (flags == cudaEnableDefault)
    flags = default_stream != nullptr ? cudaEnablePerThreadDefaultStream : cudaEnableLegacyStream;
  const int driver = encoded(system::driver::ready().version());
  const int version = static_cast<int>(wanted);
  require(version >= 0 && version <= std::max(driver, CUDART_VERSION));
  cudaDriverEntryPointQueryResult result = cudaDriverEntryPointVersionNotSufficent;
  *found = nullptr;
  if (!is_newer_than_driver(symbol, version, driver)) {
    if (const auto& current = CU(cuGetProcAddress_v2))
      return current(symbol, found, std::min(version, driver), flags, outcome);
    const cudaError_t status = CU_AS(cuGetProcAddress, PFN_cuGetProcAddress_v11030)(
        symbol, found, std::min(version, driver), flags);
    if (status != cudaErrorSymbolNotFound) check(status);
    result = *found != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  }
  if (outcome != nullptr) *outcome = result;
  return cudaSuccess;
}

cudaError_t find_own_entry_point(cudaStream_t default_stream, const char* symbol, void** found,
                                 unsigned long long flags,
                                 cudaDriverEntryPointQueryResult* outcome) {
  return find_entry_point(default_stream, symbol, found, CUDART_VERSION, flags, outcome);
}

}  // namespace

/// The linker is told to ask for it, so that no other runtime can answer in our place.
CUDACOMPAT_API const char* cudacompatRuntime() {
  static constexpr char mark[] = CUDACOMPAT_CALL_MARK("cudacompatRuntime", "");
  return mark;
}

/// Nothing calls it, so only a file that holds every call has its marks. The others are those of
/// the calls that have no row.
CUDACOMPAT_API const char* cudacompatWholeRuntime() {
#define MARK(call) CUDACOMPAT_CALL_MARK(#call, "") "\0"
  static constexpr char marks[] =
      MARK(cudacompatWholeRuntime) MARK(cudaGetLastError) MARK(cudaPeekAtLastError)
          MARK(cudaGetErrorName) MARK(cudaGetErrorString) MARK(cudaCreateChannelDesc);
#undef MARK
  return marks;
}

WITH_DEFAULT_STREAM(cudaGetDriverEntryPoint, _ptsz, 4, driver, cuGetProcAddress,
                    find_own_entry_point)
WITH_DEFAULT_STREAM(cudaGetDriverEntryPointByVersion, _ptsz, 5, driver, cuGetProcAddress,
                    find_entry_point)
FORWARD(cudaGetExportTable, 2, driver, cuGetExportTable)

CALL(cudaDriverGetVersion, nothing, , (int* version)) {
  at(version) = 0;
  ignoring_failure([&] { *version = encoded(system::driver::opened().version()); });
  return cudaSuccess;
}

CALL(cudaRuntimeGetVersion, nothing, , (int* version)) {
  at(version) = CUDART_VERSION;
  return cudaSuccess;
}

FORWARD(cudaLibraryLoadData, 8, context, cuLibraryLoadData)
FORWARD(cudaLibraryLoadFromFile, 8, context, cuLibraryLoadFromFile)
FORWARD(cudaLibraryUnload, 1, context, cuLibraryUnload)
FORWARD(cudaLibraryGetKernel, 3, context, cuLibraryGetKernel)
FORWARD(cudaLibraryGetGlobal, 4, context, cuLibraryGetGlobal)
FORWARD(cudaLibraryGetManaged, 4, context, cuLibraryGetManaged)
FORWARD(cudaLibraryGetUnifiedFunction, 3, context, cuLibraryGetUnifiedFunction)
FORWARD(cudaLibraryGetKernelCount, 2, context, cuLibraryGetKernelCount)
FORWARD(cudaLibraryEnumerateKernels, 3, context, cuLibraryEnumerateKernels)

CALL(cudaKernelSetAttributeForDevice, context, cuKernelSetAttribute,
     (cudaKernel_t kernel, cudaFuncAttribute name, int value, int device)) {
  if (kernel_symbol(kernel) == nullptr)
    return CU(cuKernelSetAttribute)(name, value, kernel, device);
  // Each GPU may have its own image of a registered kernel.
  const load::context_scope scope(system::driver::ready(), primary_context(device));
  return set_for_device(kernel, {name, value});
}

#if CUDART_VERSION >= 13000
FORWARD(cudaLogsRegisterCallback, 3, driver, cuLogsRegisterCallback)
FORWARD(cudaLogsUnregisterCallback, 1, driver, cuLogsUnregisterCallback)
FORWARD(cudaLogsCurrent, 2, driver, cuLogsCurrent)
FORWARD(cudaLogsDumpToFile, 3, driver, cuLogsDumpToFile)
FORWARD(cudaLogsDumpToMemory, 4, driver, cuLogsDumpToMemory)
#endif

}  // namespace cudacompat::runtime
