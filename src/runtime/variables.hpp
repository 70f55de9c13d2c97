#pragma once

#include "runtime/registry.hpp"

// Registered variables, in the thread's context.
namespace cudacompat::runtime {

struct device_variable {
  void* address;
  std::size_t size;
};
/// Loads it if need be. Ends the call with `cudaErrorInvalidSymbol` if it is not registered.
device_variable find_variable(const void* key);

/// Points the host at the fatbin's `__managed__` variables.
void bind_managed_variables(registered_fatbin& owner);

/// Comes before any load from the fatbin into `where`. Fails if the code that is there points at
/// `__managed__` variables which have died with another context.
void prepare_managed_variables(registered_fatbin& owner, const shared_context& where);

/// Resets the device's primary context, and gives back what was loaded there. `__managed__`
/// variables keep their values, unless a kernel has broken the context.
void reset_with_code(int device);

}  // namespace cudacompat::runtime
