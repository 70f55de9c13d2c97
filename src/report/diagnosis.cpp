#include "report/diagnosis.hpp"

#include <cudacompat/rules.hpp>

#include "common/spelling.hpp"
#include "common/text.hpp"
#include "system/process.hpp"

namespace cudacompat::load {

std::string gpu_name(const gpu_info& gpu) {
  return gpu.name.empty() ? cat("an sm_", gpu.sm, " GPU")
                          : cat("the ", printable(gpu.name), " (sm_", gpu.sm, ")");
}

explanation jit_is_disabled(const gpu_info& gpu) {
  return {cat("The code for ", gpu_name(gpu),
              " is PTX, which CUDA_DISABLE_PTX_JIT or CUDA_DISABLE_JIT forbids compiling"),
          "unset that variable"};
}

std::optional<explanation> dropped_by_driver(const machine& host, std::string_view library) {
  const gpu_model* model = model_of(host.gpu.sm);
  // A Jetson's forward-compatibility package is made for it.
  if (model == nullptr || model->tegra || !model->last_driver.known() ||
      host.driver <= model->last_driver)
    return std::nullopt;
  return explanation{cat("The driver library ", library.empty() ? "" : in_quotes(library) + ' ',
                         "of branch ", driver_name(host.driver), " has dropped ",
                         gpu_name(host.gpu), ", so it must be a forward-compatibility library"),
                     "take its folder off the library path, so that the host's own driver is used"};
}

explanation no_code_runs(const machine& host, const std::function<bool(const machine&)>& runs_on,
                         std::string_view other_remedy) {
  if (auto dropped = dropped_by_driver(host)) return std::move(*dropped);
  const char* const either = other_remedy.empty() ? "" : ", or ";
  machine updated = host;
  for (const driver_release& release : driver_table) {
    updated.driver = release.cuda;
    if (release.cuda > host.driver && driver_supports(release.cuda, host.gpu.sm) &&
        runs_on(updated)) {
      return {cat("Driver ", driver_name(host.driver), " is too old for this program's code for ",
                  gpu_name(host.gpu)),
              cat("update the NVIDIA driver to ",
                  system::is_windows ? release.first_on_windows : release.first_on_linux,
                  " or later", either, other_remedy)};
    }
  }
  const gpu_model* model = model_of(host.gpu.sm);
  const bool is_retired = model != nullptr && model->last_toolkit.known();
  return {cat("This program has no code that runs on ", gpu_name(host.gpu), " with driver ",
              driver_name(host.driver), " or any later one"),
          cat(other_remedy, either, "ask its vendor for a build for sm_", host.gpu.sm,
              is_retired ? cat(" (made with CUDA ",
                               std::min(model->last_toolkit, model->last_driver), " or older)")
                         : "")};
}

}  // namespace cudacompat::load
