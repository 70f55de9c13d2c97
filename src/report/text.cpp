#include <cudacompat/report.hpp>
#include <cudacompat/rules.hpp>

#include <cstdio>

#include "common/spelling.hpp"
#include "common/text.hpp"

namespace cudacompat {
namespace {

std::string reason_text(const candidate& candidate, const machine& host) {
  const image& code = candidate.code;
  const int sm = host.gpu.sm;
  switch (candidate.verdict.why) {
    case reason::none: return "it fits";
    case reason::other_architecture: return cat("it does not run on sm_", sm);
    case reason::tegra_needs_own_cubin: return "a Tegra GPU takes only cubins made for it";
    case reason::renamed_architecture: return "sm_101 and sm_110 are two names of one GPU";
    case reason::unknown_gpu: return cat("sm_", sm, " is newer than our tables");
    case reason::toolkit_newer_than_driver:
      return cat("a cubin from CUDA ", code.toolkit, " needs driver ",
                 release_of(rules::first_driver_for(code.toolkit)).branch);
    case reason::unknown_toolkit: return "it does not say which toolkit made it";
    case reason::family_cubin_on_old_driver: return "family targets came with driver 575";
    case reason::isa_newer_than_driver:
      return cat(code.kind == code_kind::ptx ? cat("PTX ISA ", code.isa) : "the cubin",
                 " needs driver ", first_release_with(code.isa).branch,
                 candidate.detail.empty() ? "" : cat(" (for ", candidate.detail, ")"));
    case reason::unknown_driver: return "the driver is newer than our tables";
    case reason::restamped: return "its PTX is newer than the driver, and may use nothing new";
    case reason::jit_disabled: return "CUDA_DISABLE_PTX_JIT forbids compiling PTX";
    case reason::compression_newer_than_driver: return "zstd compression needs driver 550";
    case reason::needs_linking: return "LTO-IR runs only after linking";
    case reason::passed_over: return "the driver picks another image, and tries only that";
    case reason::no_nvrtc: return "no NVRTC was found, or none was needed";
    case reason::nvrtc_unusable:
      return cat("the NVRTC at ", candidate.nvrtc, " is unusable: ", candidate.detail);
    case reason::nvrtc_too_new:
      return cat("NVRTC ", code.toolkit, " is too new for this GPU and driver");
    case reason::nvrtc_too_old: return cat("NVRTC ", code.toolkit, " is too old for this target");
    case reason::other_toolkits_headers: return "the source carries another toolkit's headers";
    case reason::lacks_kernel: return cat("it lacks kernel ", candidate.detail);
    case reason::other_definitions: return "it was built with other definitions";
    case reason::other_target_pinned: return "the module already has code for another target";
    case reason::route_forbidden: return "the options or CUDACOMPAT_FORCE forbid its route";
    case reason::vetoed: return "the program vetoed it";
  }
  return {};
}

std::string duration(double milliseconds) {
  char text[32];
  std::snprintf(text, sizeof text, "%.2f ms", milliseconds);
  return text;
}

const char* mark(const candidate& candidate) {
  if (candidate.outcome == outcome::chosen) return "chosen ";
  if (candidate.outcome != outcome::not_tried) return "failed ";
  return candidate.verdict.runs == answer::yes  ? "usable "
         : candidate.verdict.runs == answer::no ? "no     "
                                                : "unsure ";
}

}  // namespace

std::string to_string(const candidate& candidate) {
  const image& code = candidate.code;
  if (code.kind == code_kind::source) return "source";
  std::vector<std::string> notes;
  if (code.toolkit.known())
    notes.push_back(cat(candidate.route == route::source ? "NVRTC " : "CUDA ", code.toolkit));
  if (code.kind == code_kind::ptx)
    notes.push_back(cat(candidate.restamped ? "restamped to ISA " : "ISA ", code.isa));
  if (candidate.cached) notes.emplace_back("cached");
  return cat(candidate.route == route::source ? "source to " : "", code.kind, ' ',
             target_name(code), notes.empty() ? "" : cat(" (", join(notes, ", "), ")"));
}

std::string explain(const candidate& candidate, const machine& host) {
  switch (candidate.outcome) {
    case outcome::refused: return candidate.detail;
    case outcome::failed_self_test: return "it failed the program's self-test";
    case outcome::chosen:
      return candidate.milliseconds > 0 ? "it is the best that loaded"
                                        : reason_text(candidate, host);
    default:
      return candidate.verdict.runs == answer::yes && !candidate.serves_all
                 ? "it fits, but serves only some kernels"
                 : reason_text(candidate, host);
  }
}

std::string report::text() const {
  std::string lines;
  if (machine.driver.known()) lines += machine_name(machine) + '\n';
  if (!candidates.empty()) {
    lines += cat(bundle, bundle.empty() ? "" : ": ", kernel.empty() ? "all kernels" : kernel,
                 milliseconds > 0 ? ", " + duration(milliseconds) : "", '\n');
  }
  for (const candidate& candidate : candidates) {
    lines += cat("  ", mark(candidate), candidate, ": ", explain(candidate, machine),
                 candidate.milliseconds > 0 ? cat(" [", duration(candidate.milliseconds), "]") : "",
                 '\n');
  }
  return printable(error.empty() ? lines : cat(lines, error, '\n'));
}

}  // namespace cudacompat
