#pragma once

#include <cudacompat/error.hpp>

#include "common/refusal.hpp"
#include "select/request.hpp"

namespace cudacompat::load {

/// For a selection or plan in which no candidate worked. `refused` is the first that was tried.
error no_code_error(const request& wanted, const report& log,
                    const std::optional<refusal>& refused = {});

}  // namespace cudacompat::load
