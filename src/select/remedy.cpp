#include "select/remedy.hpp"

#include <cudacompat/plan.hpp>

#include "common/spelling.hpp"
#include "report/diagnosis.hpp"
#include "system/driver.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

bool surely_runs(const request& wanted, const machine& host) {
  const std::vector<candidate> candidates = wanted.plan_on(host);
  return !candidates.empty() && candidates.front().verdict.runs == answer::yes;
}

const candidate* find_with(const report& log, reason why) {
  for (const candidate& candidate : log.candidates) {
    if (candidate.verdict.why == why && candidate.verdict.runs == answer::no) return &candidate;
  }
  return nullptr;
}

/// The line of a compiler's log that says the most.
std::string_view first_error(std::string_view log) {
  for (const std::string_view line : split(log, "\n")) {
    if (line.contains("error") && !line.starts_with("the driver")) return trim(line);
  }
  return trim(take_line(log));
}

std::string refusal_sentence(const refusal& refused, const machine& host) {
  std::string_view detail = first_error(refused.detail);
  if (detail.ends_with(".")) detail.remove_suffix(1);
  const std::string cause = printable(detail);
  switch (refused.code) {
    case errc::compile_failed:
      return cat("NVRTC could not compile the source (", cause, "); the report has the whole log.");
    case errc::invalid_image:
      return cat("The GPU code cannot be read: ", cause, "; install the program again.");
    case errc::duplicate_variable:
      return cat("The kernel cannot join the code that is already loaded, since ", cause,
                 "; build it ahead with INSTANTIATE, add PTX, or select it in a private instance.");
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
  for (const candidate& candidate : log.candidates) {
    if (candidate.outcome == outcome::failed_self_test) {
      return cat("The ", fits, " failed the program's self-test",
                 find_with(log, reason::other_target_pinned) != nullptr
                     ? ", and the rest is not for the target of what is already selected from this "
                       "bundle; select it in a private instance."
                     : "; send the report to its vendor.");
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
    return jit_is_disabled(log.machine.gpu).sentence();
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
  const std::string other_remedy = nvrtc_remedy(wanted, log.machine);
  if (other_remedy.empty()) {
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
  explanation found = no_code_runs(
      log.machine, [&](const machine& host) { return surely_runs(wanted, host); }, other_remedy);
  for (const reason why : {reason::nvrtc_too_new, reason::nvrtc_unusable, reason::nvrtc_too_old}) {
    if (const candidate* source = find_with(log, why)) {
      found.cause += cat(", and ", printable(explain(*source, log.machine)));
      break;
    }
  }
  return found.sentence();
}

}  // namespace

error no_code_error(const request& wanted, const report& log,
                    const std::optional<refusal>& refused) {
  if (const auto dropped = dropped_by_driver(log.machine); dropped && refused)
    return {errc::forward_compatibility_unsupported, dropped->sentence(), refused->driver_status,
            log};
  // A doubtful candidate that failed says less than the reason why there was no sure one.
  const bool sure_one_failed = std::ranges::any_of(log.candidates, [](const candidate& candidate) {
    return candidate.outcome == outcome::refused && candidate.verdict.runs == answer::yes;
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
