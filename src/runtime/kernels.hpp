#pragma once

#include <cudacompat/detail/slot.hpp>

#include "runtime/registry.hpp"

// Registered kernels, in the thread's context.
namespace cudacompat::runtime {

/// Loads it if need be. `key` is its host function, or a handle that `kernel_handle` gave; the
/// result is null if it is neither.
loaded_kernel* load_kernel(const void* key);

/// The same, and after a thread's first time, without a lock of the registry's.
inline loaded_kernel* find_kernel(const void* key) {
  struct remembered {
    const void* key;
    std::uint64_t context;
    std::uint64_t removals;
    loaded_kernel* kernel;
  };
  constexpr std::size_t remembered_count = 64;
  static thread_local remembered recent[remembered_count];

  remembered& place =
      recent[detail::mix(0, reinterpret_cast<std::uintptr_t>(key)) % remembered_count];
  const std::uint64_t removals = registry::removals.load(std::memory_order_relaxed);
  unsigned long long context = 0;
  if (detail::query_context_id.load(std::memory_order_acquire)(nullptr, &context) != 0)
    return load_kernel(key);
  if (place.kernel == nullptr || place.key != key || place.context != context ||
      place.removals != removals)
    place = {key, context, removals, load_kernel(key)};
  return place.kernel;
}

/// The driver's handle for it, which serves as a key from then on. Where the driver has none, the
/// host function stands in.
cudaKernel_t kernel_handle(const void* host_function);

/// Changes a registered kernel in the current context, and in those that its device gets later.
cudaError_t set_for_device(const void* key, function_setting setting);

/// Null if it is not registered. It loads nothing.
const char* kernel_symbol(const void* key);

/// Null if no registered kernel was loaded as this.
const void* host_function_of(CUfunction function);

}  // namespace cudacompat::runtime
