#pragma once

#include "shared_state.hpp"
#include "support/simulated_machine.hpp"

namespace test {

inline cc::kernel<state_kernel> kernel(const char* name, const cc::options& options = {}) {
  return must(cc::select<state_kernel>(shared_state, name, options));
}

/// The first address in one of the tables through which a kernel reaches variables of other parts.
inline const void* first_slot(const cc::kernel<>& user, const char* table) {
  const void* slots = simulated_variable(user.native_handle(), table);
  REQUIRE(slots != nullptr);
  return *static_cast<const void* const*>(slots);
}

}  // namespace test
