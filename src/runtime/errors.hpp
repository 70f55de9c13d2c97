#pragma once

#include <cudacompat/error.hpp>

#include "runtime/toolkit.hpp"

namespace cudacompat::runtime {

/// The runtime's code for a failure of ours, whose message `cudaGetErrorString` then adds.
cudaError_t explain_failure(const error& failed) noexcept;

}  // namespace cudacompat::runtime
