#pragma once

#include <cudacompat/error.hpp>

#include <functional>

#include "load/refusal.hpp"
#include "load/request.hpp"

namespace cudacompat::load {

/// "NVIDIA GeForce GTX 1060 (sm_61)", or "an sm_61 GPU" if it has no name.
std::string gpu_name(const gpu_info& gpu);

std::string jit_disabled_sentence(const gpu_info& gpu);

/// The sentence for code that `host` cannot run: its cause, and a remedy that the GPU can reach.
/// `runs_on` is asked about the same GPU under newer drivers; `other_way` is one more remedy.
std::string no_code_sentence(const machine& host,
                             const std::function<bool(const machine&)>& runs_on,
                             std::string_view other_way = {});

/// For a selection or plan in which no candidate worked. `refused` is the first that was tried.
error no_code_error(const request& wanted, const report& log,
                    const std::optional<refusal>& refused = {});

}  // namespace cudacompat::load
