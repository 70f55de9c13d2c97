#pragma once

#include <vector>

#include "preflight/linked_code.hpp"

namespace cudacompat::load {

struct planned_fatbin {
  const linked_fatbin* fatbin;
  fatbin_plan plan;
};

/// What our runtime would run of the fatbins that one file registers with it. Where a device link
/// might have to be made again, its inputs stand for it.
std::vector<planned_fatbin> plan_registered(const std::vector<linked_fatbin>& fatbins,
                                            const machine& host, const fatbin_policy& policy = {});

}  // namespace cudacompat::load
