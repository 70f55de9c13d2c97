#include "cli/doctor/diagnosis.hpp"

#include <algorithm>
#include <cudacompat/rules.hpp>
#include <set>

#include "common/explanation.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"
#include "report/diagnosis.hpp"

namespace cudacompat::cli {
namespace {

/// "Reboot." for "reboot".
std::string as_sentence(std::string clause) {
  if (!clause.empty() && clause.front() >= 'a' && clause.front() <= 'z')
    clause.front() = static_cast<char>(clause.front() - 'a' + 'A');
  return clause + '.';
}

class diagnosis {
  using enum severity;

  static severity problem_if(bool holds) { return holds ? problem : note; }

 public:
  explicit diagnosis(const machine_facts& facts) : facts_(facts), driver_(facts.host.driver) {
    for (const gpu_info& gpu : facts.host.gpus) gpus_.insert(gpu.sm);
    check_start();
    check_driver();
    check_settings();
    for (const installed_toolkit& each : facts.toolkits)
      check_toolkit(each, &each == &facts.toolkits.front());
    for (const nvrtc_info& nvrtc : facts.host.nvrtc) {
      if (!nvrtc.problem.empty())
        add({problem, "nvrtc-unusable",
             cat("The NVRTC at ", nvrtc.path, " is unusable: ", nvrtc.problem, "."),
             "Install NVRTC whole, with its builtins library beside it."});
    }
    for (const installed_profiler& each : facts.profilers)
      each.is_nvprof ? check_nvprof(each) : check_cupti(each);
  }

  std::vector<finding> findings;

 private:
  void add(finding found) { findings.push_back(std::move(found)); }

  /// A newer driver only if every GPU here has one.
  std::string update_or(cuda_version needed, std::string_view other) const {
    const bool is_reachable = std::ranges::all_of(gpus_, [&](int sm) {
      const gpu_model* model = model_of(sm);
      return model == nullptr || !model->last_driver.known() || needed <= model->last_driver;
    });
    return is_reachable ? cat("Update the driver to ", release_of(needed).branch, " or later, or ",
                              other, ".")
                        : cat("No such driver exists for this GPU, so ", other, ".");
  }

  void check_start() {
    if (!facts_.start_error) return;
    const auto [cause, remedy] = detail::explanation::of(*facts_.start_error);
    finding found{problem, "driver-error", as_sentence(cause),
                  as_sentence(remedy.empty() ? "install the driver again" : remedy)};
    // WSL takes its driver from Windows, and one that is installed inside hides that.
    if (facts_.is_wsl && lower_case(found.remedy).contains("install") &&
        !found.remedy.contains("WSL")) {
      found.remedy =
          "Update the NVIDIA driver of Windows, and in a container also the NVIDIA Container "
          "Toolkit. Never install a driver inside WSL.";
    }
    switch (static_cast<errc>(facts_.start_error->code().value())) {
      case errc::no_driver: found.id = "no-driver"; break;
      case errc::stub_driver: found.id = "stub-driver"; break;
      case errc::forward_compatibility_unsupported: found.id = "compat-unsupported"; break;
      case errc::no_device:
        found.id = "no-gpu";
        if (facts_.gpus_on_bus > 0 && !facts_.settings.contains("CUDA_VISIBLE_DEVICES")) {
          found.text +=
              facts_.module_release.empty()
                  ? " There is one on the bus, so likely the kernel module is not loaded."
                  : " There is one on the bus, so likely this driver branch does not support it.";
          found.remedy =
              "Install and load the driver branch for that GPU: 390 for Fermi, 470 for Kepler, 580 "
              "for Maxwell to Volta.";
        }
        break;
      case errc::driver_mismatch: explain_mismatch(found); break;
      case errc::driver_not_responding:
        found.id = "not-responding";
        if (!facts_.has_uvm_device) {
          found.text += " /dev/nvidia-uvm is missing, which is likely the cause.";
          found.remedy = "Run nvidia-modprobe -u -c 0, or pass the device to the container.";
        }
        break;
      default: break;
    }
    add(std::move(found));
  }

  void explain_mismatch(finding& found) const {
    const bool is_compat =
        facts_.library.contains("/compat/") || facts_.library.contains("/cuda-compat/");
    found.id = is_compat ? "stale-compat" : "needs-reboot";
    if (!facts_.library_release.empty() && !facts_.module_release.empty()) {
      found.text += cat(" The library is ", facts_.library_release, " and the module ",
                        facts_.module_release, ".");
    }
    found.text += is_compat ? " Likely this compat library is older than the host's driver."
                            : " Likely the driver was updated since the last boot.";
    found.remedy = is_compat
                       ? "Take its folder off the library path, so that the host's driver is used."
                       : "Reboot.";
  }

  void check_driver() {
    if (!facts_.shadowing_32_bit_library.empty()) {
      add({problem_if(facts_.library.empty()), "32-bit-driver",
           cat("The first libcuda on LD_LIBRARY_PATH, ", facts_.shadowing_32_bit_library,
               ", is a 32-bit one."),
           "Take its folder off LD_LIBRARY_PATH, and install the 64-bit library if there is "
           "none."});
    }
    if (facts_.start_error) return;
    if (!facts_.has_jit_library && driver_ >= cuda_version{8, 0}) {
      add({problem, "no-jit-library",
           "The driver has no libnvidia-ptxjitcompiler, so likely all PTX fails with error 221.",
           "Install that library, of the driver's own version."});
    }
    if (!facts_.foreign_jit_library.empty()) {
      add({warning, "foreign-jit-library",
           cat("The JIT library ", facts_.foreign_jit_library,
               " is of another release than the driver, so compiling PTX may fail or crash."),
           facts_.is_wsl ? "Uninstall the NVIDIA driver packages inside WSL."
                         : "Remove it, or take its folder off the library path."});
    }
    for (const gpu_info& gpu : facts_.host.gpus) {
      if (const auto dropped = load::dropped_by_driver({driver_, gpu}, facts_.library))
        add({problem, "compat-dropped-gpu", as_sentence(dropped->cause),
             as_sentence(dropped->remedy)});
    }
    for (const int sm : gpus_) {
      const gpu_model* model = model_of(sm);
      if (model == nullptr || !model->last_driver.known() || driver_ < model->last_driver) continue;
      add({note, "last-driver",
           cat("Branch ", release_of(model->last_driver).branch, " is the last for ",
               model->generation, " (sm_", sm, "), whatever a program may say about updating."),
           cat("Use programs built for sm_", sm, " with CUDA ",
               std::min(model->last_toolkit, model->last_driver), " or older.")});
    }
  }

  void check_settings() {
    const std::pair<const char*, const char*> effects[] = {
        {"CUDA_DISABLE_PTX_JIT", "forbids compiling PTX"},
        {"CUDA_DISABLE_JIT", "forbids compiling PTX"},
        {"CUDA_FORCE_PTX_JIT", "makes the driver ignore the cubins in fatbins"},
        {"CUDA_FORCE_JIT", "makes the driver ignore the cubins in fatbins"},
        {"CUDA_CACHE_DISABLE", "makes the driver compile PTX again at every start"},
        {"CUDACOMPAT_FORCE", "allows one route only"},
        {"CUDACOMPAT_MAX_DRIVER", "makes the driver look older, in this report too"}};
    for (const auto& [name, effect] : effects) {
      const auto set = facts_.settings.find(name);
      if (set != facts_.settings.end() && set->second != "0")
        add({note, "setting", cat(name, ' ', effect, "."), "Unset it, unless that is meant."});
    }
  }

  /// A toolkit that is not the one in use can be at fault without anything being wrong.
  void check_toolkit(const installed_toolkit& tools, bool is_in_use) {
    const std::string name = cat("nvcc ", tools.version, " (", utf8(tools.nvcc), ")");
    if (!tools.finds_profile) {
      add({problem_if(is_in_use), "nvcc-profile",
           cat(name,
               " cannot find its nvcc.profile, likely because it is a link or a copy. It fails "
               "with \"path to libdevice library not specified\", or misses cuda_runtime.h or "
               "cicc."),
           "Put the toolkit's own bin folder first on PATH."});
    } else if (!tools.has_libdevice) {
      add({problem_if(is_in_use), "libdevice", cat(name, " has no libdevice."),
           "Install the toolkit's NVVM package."});
    }
    if (!tools.version.known()) return;
    for (const int sm : gpus_) {
      const gpu_model* model = model_of(sm);
      if (model == nullptr || toolkit_builds(tools.version, {sm})) continue;
      const bool is_dropped = tools.version > model->first_toolkit;
      add({problem_if(is_dropped && is_in_use),
           is_dropped ? "toolkit-dropped-gpu" : "toolkit-predates-gpu",
           cat(name, " cannot build for sm_", sm,
               is_dropped ? "." : "; its PTX for older GPUs does run here."),
           is_dropped ? cat("Install CUDA ", std::min(model->last_toolkit, driver_),
                            " or older beside it.")
                      : cat("For native code, install CUDA ", model->first_toolkit, " or later.")});
    }
    if (!driver_.known() || tools.version == driver_) return;
    const std::string differs =
        cat(name, " differs from the CUDA ", driver_,
            " that nvidia-smi shows, which is the newest that the driver implements");
    const std::string older = cat("build with CUDA ", driver_, " or older");
    if (tools.version < driver_) {
      add({note, "versions-differ", differs + ". Nothing is wrong."});
    } else if (rules::first_driver_for(tools.version) <= driver_) {
      add({note, "toolkit-newer-minor",
           differs + ". Its cubins and runtime work here, but its PTX fails with error 222.",
           update_or(tools.version, "build a cubin for this GPU or run cudacompat widen")});
    } else {
      add({problem_if(is_in_use), "toolkit-too-new",
           differs + ". Its runtime fails here with error 35.",
           update_or(rules::first_driver_for(tools.version), older)});
    }
  }

  void check_nvprof(const installed_profiler& nvprof) {
    const std::string name = cat("nvprof (", utf8(nvprof.path), ")");
    if (!nvprof.missing_libraries.empty()) {
      add({problem, "nvprof-libraries",
           cat(name, " lacks ", join(nvprof.missing_libraries, " and "),
               ", as after a minimal install; likely it fails with \"incompatible CUDA driver "
               "version\" or records nothing."),
           "Install the CUPTI and nvprof packages of the same toolkit."});
    }
    if (driver_.known() && rules::first_driver_for(nvprof.version) > driver_) {
      add({problem, "nvprof-driver",
           cat(name, " is from CUDA ", nvprof.version,
               ", newer than the driver; likely it fails with \"incompatible CUDA driver "
               "version\"."),
           update_or(rules::first_driver_for(nvprof.version), "use an older toolkit's nvprof")});
    }
    if (!gpus_.empty() && *gpus_.rbegin() >= 75) {
      const int sm = *gpus_.rbegin();
      add({note, "nvprof-gpu",
           cat(name, sm == 75 ? " collects no metrics on sm_75, and is reported to fail there for "
                                "no known cause."
                              : cat(" does not support sm_", sm, ".")),
           "Use Nsight Systems and Nsight Compute."});
    }
  }

  void check_cupti(const installed_profiler& cupti) {
    if (!cupti.version.known()) return;
    const std::string name = cat("CUPTI ", cupti.version, " (", utf8(cupti.path), ")");
    for (const int sm : gpus_) {
      const gpu_model* model = model_of(sm);
      if (model == nullptr || cupti.version >= model->first_toolkit) continue;
      add({note, "cupti-gpu",
           cat(name, " predates sm_", sm, "; likely it gives CUPTI_ERROR_INVALID_DEVICE."),
           cat("Use the CUPTI of CUDA ", model->first_toolkit, " or later.")});
    }
    if (driver_.known() && rules::first_driver_for(cupti.version) > driver_) {
      add({note, "cupti-driver",
           cat(name, " is too new for the driver, and gives CUPTI_ERROR_NOT_INITIALIZED."),
           update_or(rules::first_driver_for(cupti.version), "use an older toolkit's CUPTI")});
    }
  }

  const machine_facts& facts_;
  cuda_version driver_;
  std::set<int> gpus_;
};

}  // namespace

std::vector<finding> diagnose(const machine_facts& facts) {
  std::vector<finding> findings = diagnosis(facts).findings;
  std::ranges::stable_sort(findings, {}, &finding::level);
  return findings;
}

}  // namespace cudacompat::cli
