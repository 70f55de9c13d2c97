#pragma once

#include <cudacompat/machine.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/explanation.hpp"

namespace cudacompat::load {

using detail::explanation;

/// "the NVIDIA GeForce GTX 1060 (sm_61)", or "an sm_61 GPU" if it has no name.
std::string gpu_name(const gpu_info& gpu);

explanation jit_is_disabled(const gpu_info& gpu);

/// For code that `host` cannot run, with a remedy that its GPU can reach. `runs_on` is asked about
/// the same GPU under newer drivers.
explanation no_code_runs(const machine& host, const std::function<bool(const machine&)>& runs_on,
                         std::string_view other_remedy = {});

/// Nothing unless the driver is newer than the GPU's last. `library` is its file, if that is known.
std::optional<explanation> dropped_by_driver(const machine& host, std::string_view library = {});

}  // namespace cudacompat::load
