#include "cli/audit/code_problems.hpp"

#include <algorithm>

#include "cli/inputs/host_floors.hpp"
#include "select/probe.hpp"
#include "system/driver.hpp"

namespace cudacompat::cli {
namespace {

namespace status = system::status;

constexpr const char* widen_remedy = "cudacompat widen (CMake: cudacompat_widen)";

/// Older drivers have no code of their own for it.
int status_of_newer_ptx(cuda_version driver) {
  return driver >= cuda_version{11, 1} ? status::unsupported_ptx_version : status::invalid_ptx;
}

/// The newest toolkit whose cubins this driver loads.
cuda_version newest_toolkit_for(cuda_version driver) {
  cuda_version found = oldest_release.cuda;
  for (const driver_release& release : driver_table) {
    if (rules::first_driver_for(release.cuda) <= driver) found = release.cuda;
  }
  return found;
}

/// ", with CUDA 12.9 or older", if newer toolkits have dropped this GPU or are beyond `newest`.
std::string toolkit_note(int sm, cuda_version newest = newest_release.cuda) {
  const gpu_model* model = model_of(sm);
  if (model != nullptr && model->last_toolkit.known())
    newest = std::min(newest, model->last_toolkit);
  return newest < newest_release.cuda ? cat(", with CUDA ", newest, " or older") : "";
}

/// Bare PTX goes straight to the JIT, which looks at its version first.
int status_when_nothing_fits(const load::linked_fatbin& fatbin, cuda_version driver) {
  const image& first = fatbin.images().front();
  if (!fatbin.group->images.bytes.empty() || first.kind != code_kind::ptx)
    return status::no_binary_for_gpu;
  return rules::isa_on_driver(first.isa, driver).runs == answer::no ? status_of_newer_ptx(driver)
                                                                    : status::invalid_ptx;
}

problem needs_linking(const load::fatbin_finding& finding) {
  if (finding.fatbin->is_unlinked()) {
    return {finding.choice.verdict.runs,
            "it is relocatable code, which no driver loads before a device link",
            "nvcc -dlink, or build it without -rdc=true and -dc",
            {}};
  }
  return {answer::uncertain,
          "its code for this GPU is LTO-IR, which needs nvJitLink or nvcc -dlink",
          "audit what the link makes, or add PTX: -gencode arch=compute_NN,code=compute_NN",
          {}};
}

}  // namespace

problem nothing_fits(const std::vector<image>& images, const machine& host, bool is_lowered) {
  const int sm = host.gpu.sm;
  int nearest = 0;
  bool is_too_new = false;
  for (const image& code : images) {
    if (code.target.sm <= sm && !is_tegra(code.target.sm))
      nearest = std::max(nearest, code.target.sm);
    is_too_new |= code.toolkit > host.driver || code.isa > release_of(host.driver).ptx;
  }
  problem found{answer::no, {}, {}, {}, {}, status::no_binary_for_gpu};
  if (nearest == 0) {
    found.why = "all its code is for newer GPUs";
    found.remedy =
        cat("nvcc -gencode arch=compute_", sm, ",code=[sm_", sm, ",compute_", sm,
            "] (CMake: CUDA_ARCHITECTURES ", sm, ")",
            toolkit_note(sm, is_lowered ? newest_release.cuda : newest_toolkit_for(host.driver)));
  } else {
    found.why = "no cubin is for this GPU, and no PTX fits it";
    found.remedy = cat("nvcc -gencode arch=compute_", nearest, ",code=compute_", nearest,
                       " (CMake: CUDA_ARCHITECTURES ", nearest, "-virtual)",
                       is_too_new && !is_lowered ? ", then cudacompat widen" : "");
  }
  return found;
}

problem fatbin_problem(const load::fatbin_finding& finding, const machine& host,
                       bool needs_own_runtime) {
  const rules::driver_choice& choice = finding.choice;
  if (choice.verdict.why == reason::needs_linking) return needs_linking(finding);
  if (choice.picked == nullptr) {
    problem found = nothing_fits(finding.fatbin->images(), host, needs_own_runtime);
    found.driver_status = status_when_nothing_fits(*finding.fatbin, host.driver);
    return found;
  }
  candidate candidate;
  candidate.code = *choice.picked;
  candidate.verdict = choice.verdict;
  candidate.detail = finding.needed_for;
  problem found{choice.verdict.runs, explain(candidate, host), {}, {}};
  const bool is_registered = finding.fatbin->group->place == format::code_place::section;
  const auto unless_cured = [&](const char* remedy) {
    return needs_own_runtime && is_registered ? own_runtime_remedy : remedy;
  };
  switch (choice.verdict.why) {
    case reason::isa_newer_than_driver:
      if (!finding.needed_for.empty()) {
        found.remedy = cat("do without ", finding.needed_for);
        break;
      }
      found.remedy = unless_cured(widen_remedy);
      found.driver_status = status_of_newer_ptx(host.driver);
      break;
    case reason::compression_newer_than_driver:
      // A fatbin that is a file of its own has all the room that widen needs for LZ4.
      found.remedy =
          unless_cured(finding.fatbin->group->place == format::code_place::file ? widen_remedy
                       : choice.picked->isa > release_of(host.driver).ptx
                           ? "nvcc --compress-mode=speed, then cudacompat widen"
                           : "nvcc --compress-mode=speed");
      found.driver_status = status::invalid_image;
      break;
    case reason::toolkit_newer_than_driver:
      found.remedy = is_registered && choice.picked->toolkit >= oldest_toolkit_served
                         ? own_runtime_remedy
                         : "ship PTX in place of the cubin, then cudacompat widen";
      found.driver_status = status::invalid_image;
      break;
    case reason::tegra_needs_own_cubin:
      found.remedy = cat("nvcc -gencode arch=compute_", host.gpu.sm, ",code=sm_", host.gpu.sm);
      break;
    default: break;
  }
  if (found.runs != answer::no) found.driver_status = 0;
  return found;
}

judgement judge_bundle(const format::bundle_reader& bundle, const std::string& file,
                       const machine& host) {
  judgement to;
  const report planned = load::plan_report(bundle, std::nullopt, host);
  if (planned.candidates.empty()) return to;
  const candidate& best = planned.candidates.front();
  if (best.verdict.runs != answer::no) {
    to.needs_jit |= best.route != route::cubin;
    to.code.insert(to_string(best));
  }
  if (best.verdict.runs == answer::yes) return to;

  // What is said is about the code that came closest: that for this GPU, and PTX before a cubin.
  const candidate* closest = nullptr;
  for (const candidate& candidate : planned.candidates) {
    const bool is_for_gpu = candidate.verdict.why != reason::other_architecture &&
                            candidate.verdict.why != reason::no_nvrtc;
    if (is_for_gpu && (closest == nullptr ||
                       (closest->verdict.runs == answer::no && candidate.route == route::ptx)))
      closest = &candidate;
  }
  const std::string name = cat("bundle ", bundle.label(), ": ");
  if (closest == nullptr) {
    to.add({answer::no, name + "nothing in it was built for this GPU",
            cat("ARCHITECTURES ", host.gpu.sm, toolkit_note(host.gpu.sm)), file});
  } else {
    to.add({best.verdict.runs, name + explain(*closest, host),
            "MIN_DRIVER, which adds PTX or names what prevents it", file});
  }
  return to;
}

}  // namespace cudacompat::cli
