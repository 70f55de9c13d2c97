#pragma once

#include "shared_state.hpp"
#include "support/simulated_machine.hpp"

namespace test {

inline cc::kernel<state_kernel> kernel(const char* name, const cc::options& options = {}) {
  return must(cc::select<state_kernel>(shared_state, name, options));
}

}  // namespace test
