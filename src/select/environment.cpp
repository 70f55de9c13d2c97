#include "select/environment.hpp"

#include "common/failure.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

/// The driver reads the broader variable only if the one about PTX is not set.
const char* deciding(const char* about_ptx, const char* broader) {
  return system::environment(about_ptx).empty() ? broader : about_ptx;
}

}  // namespace

machine describe_machine(cuda_version driver, gpu_info gpu) {
  const char* const disabling = deciding("CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT");
  return {driver, std::move(gpu), {}, system::environment(disabling) != "1"};
}

const char* variable_forcing_jit() { return deciding("CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"); }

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
  return system::environment(variable_forcing_jit()) == "1" ? rules::fatbin_mode::ptx_only
                                                            : rules::fatbin_mode::usual;
}

}  // namespace cudacompat::load
