#pragma once

#include <cudacompat/rules.hpp>
#include <cudacompat/variant.hpp>

#include <vector>

// Chooses the copy of NVRTC, the target, and cubin or PTX together.
namespace cudacompat::detail {

/// The best output of this kind that `nvrtc` can make for the machine; no target if there is none.
/// `special` is the 'a' or 'f' target that the author built for this GPU, if any.
inline image best_nvrtc_output(code_kind kind, cuda_version nvrtc, const machine& host,
                               architecture pinned, architecture special) {
  image best{kind, {}, nvrtc};
  if (kind == code_kind::cubin && nvrtc < cuda_version{11, 1}) return best;
  if (kind == code_kind::ptx) best.isa = release_of(nvrtc).ptx;

  const int sm = host.gpu.sm;
  const auto consider = [&](architecture target) {
    const bool fits = kind == code_kind::cubin
                          ? rules::cubin_on_gpu(target, sm).runs != answer::no
                          : rules::ptx_on_gpu(target, sm).runs != answer::no &&
                                first_ptx(target) <= release_of(host.driver).ptx;
    if (fits && toolkit_builds(nvrtc, target)) best.target = target;
  };
  if (pinned.sm != 0) {
    consider(pinned);
    return best;
  }
  for (const gpu_model& model : gpu_table) {
    if (!model.tegra || model.sm == sm) consider({model.sm});
  }
  if (special.sm == best.target.sm) consider(special);
  return best;
}

/// Appends what each copy of NVRTC could make of `source`, which is a candidate without code yet.
inline void add_source_candidates(std::vector<candidate>& out, const candidate& source,
                                  const machine& host, architecture pinned, architecture special) {
  const cuda_version headers = source.code.toolkit;
  const auto refuse = [&](candidate refused, reason why) {
    refused.verdict = verdict::no(why);
    out.push_back(std::move(refused));
  };
  if (host.nvrtc.empty()) refuse(source, reason::no_nvrtc);

  for (const nvrtc_info& nvrtc : host.nvrtc) {
    candidate compiled = source;
    compiled.nvrtc = nvrtc.path;
    compiled.code.toolkit = nvrtc.version;
    if (!nvrtc.problem.empty()) {
      compiled.detail = nvrtc.problem;
      refuse(compiled, reason::nvrtc_unusable);
      continue;
    }
    const std::size_t before = out.size();
    for (const code_kind kind : {code_kind::cubin, code_kind::ptx}) {
      const image output = best_nvrtc_output(kind, nvrtc.version, host, pinned, special);
      if (output.target.sm == 0) continue;
      out.push_back(compiled);
      out.back().code = output;
      if (headers.known() && headers != nvrtc.version) {
        out.back().verdict = verdict::uncertain(reason::other_toolkits_headers);
      }
    }
    if (out.size() != before) continue;
    const gpu_model* model = model_of(pinned.sm != 0 ? pinned.sm : host.gpu.sm);
    const bool dropped =
        model != nullptr && model->last_toolkit.known() && nvrtc.version > model->last_toolkit;
    const bool too_new = dropped || (pinned.sm == 0 && nvrtc.version > host.driver);
    refuse(compiled, too_new ? reason::nvrtc_too_new : reason::nvrtc_too_old);
  }
}

}  // namespace cudacompat::detail
