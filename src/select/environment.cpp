#include "select/environment.hpp"

#include "common/failure.hpp"
#include "system/process.hpp"

namespace cudacompat::load {

machine describe_machine(cuda_version driver, gpu_info gpu) {
  std::string disabled = system::environment("CUDA_DISABLE_PTX_JIT");
  if (disabled.empty()) disabled = system::environment("CUDA_DISABLE_JIT");
  return {driver, std::move(gpu), {}, disabled != "1"};
}

preferences as_forced(preferences allowed) {
  const std::string forced = system::environment("CUDACOMPAT_FORCE");
  if (forced.empty()) return allowed;
  if (forced != "cubin" && forced != "ptx" && forced != "source" && forced != "none") {
    fail(errc::invalid_argument, "CUDACOMPAT_FORCE is ", in_quotes(forced),
         "; set it to cubin, ptx, source or none, or unset it.");
  }
  allowed.allow_cubin &= forced == "cubin";
  allowed.allow_ptx &= forced == "ptx";
  allowed.allow_source &= forced == "source";
  return allowed;
}

rules::fatbin_mode driver_fatbin_mode() {
  return system::environment("CUDA_FORCE_PTX_JIT") == "1" ? rules::fatbin_mode::ptx_only
                                                          : rules::fatbin_mode::usual;
}

}  // namespace cudacompat::load
