#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/loaded_kernel.hpp"

// What nvcc's code has registered, by the address through which the host names it. All of it is
// safe to share, and to call before and after `main`. Finding loads into the current context.
namespace cudacompat::runtime {

struct registered_fatbin;

/// Reads nothing yet, and needs no driver.
registered_fatbin* add_fatbin(const void* code, std::vector<const void*> relocatable);
void add_kernel(registered_fatbin& owner, const void* host_function, const char* symbol);
void add_variable(registered_fatbin& owner, const void* shadow, const char* symbol,
                  std::size_t size);
/// The host reaches it through `*pointer`, which `bind_managed_variables` sets.
void add_managed_variable(registered_fatbin& owner, void** pointer, const char* symbol,
                          std::size_t size);
/// Unloads it, unless the process is ending and other threads may still be using it.
void remove_fatbin(registered_fatbin* ended);

void bind_managed_variables(registered_fatbin& owner);

/// By its host function, or by a handle that `kernel_handle` gave; null if it is neither. After the
/// first time it takes no lock of the registry's.
loaded_kernel* find_kernel(const void* key);

/// The driver's handle for it, which serves as a key from then on. Where the driver has none, the
/// host function stands in.
cudaKernel_t kernel_handle(const void* host_function);

/// Changes a registered kernel in the current context, and in those that its device gets later.
cudaError_t set_for_device(const void* key, function_setting setting);

/// Null if it is not registered. It loads nothing.
const char* kernel_symbol(const void* key);

/// Null if no registered kernel was loaded as this.
const void* host_function_of(CUfunction function);

struct device_variable {
  void* address;
  std::size_t size;
};
/// Ends the call with `cudaErrorInvalidSymbol` if it is not registered.
device_variable find_variable(const void* key);

/// Runs `reset()`, which ends the current context, and gives back what was loaded there.
/// `__managed__` variables keep their values.
void reset_code(void (*reset)());

}  // namespace cudacompat::runtime
