#include "load/remedy.hpp"

#include <cudacompat/plan.hpp>

#include "common/spelling.hpp"
#include "system/driver.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

bool surely_runs(const request& wanted, const machine& host) {
  std::vector<candidate> ways = plan(wanted.variants(), host, wanted.wishes());
  wanted.annotate(ways);
  return !ways.empty() && ways.front().verdict.runs == answer::yes;
}

const candidate* find_with(const report& log, reason why) {
  for (const candidate& way : log.candidates) {
    if (way.verdict.why == why && way.verdict.runs == answer::no) return &way;
  }
  return nullptr;
}

/// The line of a compiler's log that says the most.
std::string_view first_error(std::string_view log) {
  for (const std::string_view line : split(log, "\n")) {
    if (contains(line, "error") && !starts_with(line, "the driver")) return trim(line);
  }
  return trim(take_line(log));
}

std::string refusal_sentence(const refusal& refused, const machine& host) {
  std::string_view detail = first_error(refused.detail);
  if (ends_with(detail, ".")) detail.remove_suffix(1);
  const std::string cause = printable(detail);
  switch (refused.code) {
    case errc::compile_failed:
      return cat("NVRTC could not compile the source (", cause, "); the report has the whole log.");
    case errc::invalid_image:
      return cat("The GPU code cannot be read: ", cause, "; install the program again.");
    case errc::duplicate_variable:
      return cat("The kernel cannot join the code that is already loaded, since ", cause,
                 "; build it ahead with INSTANTIATE, or select it in a private instance.");
    case errc::kernel_not_found: return cat("The kernel is missing: ", cause, ".");
    default:
      if (refused.driver_status == system::status::jit_compiler_not_found) {
        return "The NVIDIA driver lacks its PTX compiler (error 221); install the driver's "
               "libnvidia-ptxjitcompiler library.";
      }
      return cat("No code could be loaded on ", gpu_name(host.gpu), " with driver ",
                 driver_name(host.driver), ": ", cause,
                 "; send the report to the program's vendor.");
  }
}

/// Code that fits the machine, but that the app, the environment or the request rules out.
std::string ruled_out_sentence(const report& log) {
  const std::string fits = cat("code for ", gpu_name(log.machine.gpu));
  for (const candidate& way : log.candidates) {
    if (way.outcome == outcome::failed_self_test) {
      return cat("The ", fits, " failed the program's self-test; send the report to its vendor.");
    }
  }
  if (find_with(log, reason::vetoed) != nullptr) {
    return cat("The program has vetoed all its ", fits, "; send the report to its vendor.");
  }
  if (find_with(log, reason::route_forbidden) != nullptr) {
    const std::string forced = system::environment("CUDACOMPAT_FORCE");
    return forced.empty()
               ? cat("The ", fits,
                     " needs compiling, which the options forbid; allow JIT, or build a cubin for "
                     "this GPU.")
               : cat("CUDACOMPAT_FORCE=", forced, " rules out the ", fits, "; unset it.");
  }
  if (find_with(log, reason::jit_disabled) != nullptr)
    return jit_disabled_sentence(log.machine.gpu);
  if (find_with(log, reason::other_target_pinned) != nullptr) {
    return "The kernel was not built for the target of those already selected from this bundle; "
           "select it first, or in a private instance.";
  }
  return {};
}

/// The newest NVRTC that would compile the bundle's source for this machine.
std::string nvrtc_remedy(const request& wanted, machine host) {
  cuda_version best;
  for (const driver_release& release : driver_table) {
    host.nvrtc = {{release.cuda}};
    const bool exists = release.cuda >= cuda_version{9, 2} && release.cuda != cuda_version{12, 7};
    if (exists && (release.cuda <= host.driver || !best.known()) && surely_runs(wanted, host)) {
      best = release.cuda;
    }
  }
  return best.known() ? cat("install NVRTC ", best) : "";
}

std::string unbuilt_sentence(const request& wanted, const report& log) {
  const std::string other_way = nvrtc_remedy(wanted, log.machine);
  if (other_way.empty()) {
    if (find_with(log, reason::other_definitions) != nullptr) {
      return cat("The code was not built with ", printable(join(wanted.settings.definitions, ", ")),
                 "; build it so, or embed its source.");
    }
    if (const candidate* partial = find_with(log, reason::lacks_kernel);
        partial != nullptr && !wanted.name) {
      return cat("Kernel ", in_quotes(partial->detail), " was not built for ",
                 gpu_name(log.machine.gpu), "; select the other kernels by name.");
    }
  }
  std::string sentence = no_code_sentence(
      log.machine, [&](const machine& host) { return surely_runs(wanted, host); }, other_way);
  for (const reason why : {reason::nvrtc_too_new, reason::nvrtc_unusable, reason::nvrtc_too_old}) {
    if (const candidate* way = find_with(log, why)) {
      return sentence.insert(sentence.find("; "),
                             cat(", and ", printable(explain(*way, log.machine))));
    }
  }
  return sentence;
}

}  // namespace

std::string gpu_name(const gpu_info& gpu) {
  return gpu.name.empty() ? cat("an sm_", gpu.sm, " GPU")
                          : cat("the ", printable(gpu.name), " (sm_", gpu.sm, ")");
}

std::string jit_disabled_sentence(const gpu_info& gpu) {
  return cat("The code for ", gpu_name(gpu),
             " is PTX, which CUDA_DISABLE_PTX_JIT or CUDA_DISABLE_JIT forbids compiling; unset "
             "that variable.");
}

std::string no_code_sentence(const machine& host,
                             const std::function<bool(const machine&)>& runs_on,
                             std::string_view other_way) {
  machine updated = host;
  for (const driver_release& release : driver_table) {
    updated.driver = release.cuda;
    if (release.cuda <= host.driver || !runs_on(updated)) continue;
    if (driver_supports(release.cuda, host.gpu.sm)) {
      return cat("Driver ", driver_name(host.driver), " is too old for this program's code for ",
                 gpu_name(host.gpu), "; update the NVIDIA driver to ",
                 system::is_windows ? release.first_on_windows : release.first_on_linux,
                 " or later", other_way.empty() ? "" : ", or ", other_way, ".");
    }
  }
  const gpu_model* model = model_of(host.gpu.sm);
  const bool is_retired = model != nullptr && model->last_toolkit.known();
  return cat("This program has no code that runs on ", gpu_name(host.gpu), " with driver ",
             driver_name(host.driver), " or any later one; ", other_way,
             other_way.empty() ? "" : ", or ", "ask its vendor for a build for sm_", host.gpu.sm,
             is_retired ? cat(" (made with CUDA ",
                              std::min(model->last_toolkit, model->last_driver), " or older)")
                        : "",
             ".");
}

error no_code_error(const request& wanted, const report& log,
                    const std::optional<refusal>& refused) {
  // A doubtful candidate that failed says less than the reason why there was no sure one.
  const bool sure_one_failed =
      std::any_of(log.candidates.begin(), log.candidates.end(), [](const candidate& way) {
        return way.outcome == outcome::refused && way.verdict.runs == answer::yes;
      });
  if (refused && (sure_one_failed || refused->code != errc::no_compatible_code ||
                  refused->driver_status == system::status::jit_compiler_not_found)) {
    return {refused->code, refusal_sentence(*refused, log.machine), refused->driver_status, log};
  }
  std::string sentence = ruled_out_sentence(log);
  if (sentence.empty()) sentence = unbuilt_sentence(wanted, log);
  return {errc::no_compatible_code, sentence, refused ? refused->driver_status : 0, log};
}

}  // namespace cudacompat::load
