#pragma once

#include <cudacompat/machine.hpp>
#include <cudacompat/rules.hpp>
#include <cudacompat/variant.hpp>

// What the environment's variables say about a plan.
namespace cudacompat::load {

/// Without NVRTC, which is slow to look for.
machine describe_machine(cuda_version driver, gpu_info gpu);

/// Less the routes that CUDACOMPAT_FORCE rules out. Fails if that names no route.
preferences as_forced(preferences allowed);

/// CUDA_FORCE_PTX_JIT if that is set, else CUDA_FORCE_JIT.
const char* variable_forcing_jit();

/// As that variable has it.
rules::fatbin_mode driver_fatbin_mode();

}  // namespace cudacompat::load
