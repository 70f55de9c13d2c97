#pragma once

#include <cudacompat/error.hpp>

#include <string>

namespace cudacompat::load {

/// Thrown when one candidate cannot be used and the next may still work.
struct refusal {
  std::string detail;
  int driver_status = 0;
  errc code = errc::no_compatible_code;  ///< What to report if nothing else works either.
  std::string log = {};                  ///< Of the JIT or the linker. `detail` ends with it.
};

}  // namespace cudacompat::load
