#pragma once

#include "shared_state.hpp"
#include "support/simulated_machine.hpp"

namespace test {

inline cc::kernel<state_kernel> kernel(const char* name, const cc::options& how = {}) {
  return must(cc::select<state_kernel>(shared_state, name, how));
}

}  // namespace test
