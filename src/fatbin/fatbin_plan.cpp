#include "fatbin/fatbin_plan.hpp"

#include <cudacompat/plan.hpp>

#include <algorithm>

#include "common/text.hpp"
#include "report/diagnosis.hpp"
#include "select/environment.hpp"
#include "system/driver.hpp"
#include "system/process.hpp"

namespace cudacompat::load {

fatbin_policy fatbin_policy::from_environment() {
  return {as_forced({}), driver_fatbin_mode(), system::environment("CUDACOMPAT_ANY_TARGET") == "1"};
}

fatbin_plan::fatbin_plan(const std::vector<format::fatbin_entry>& entries, machine host,
                         const fatbin_policy& policy, const cubin_describer& describe)
    : host(std::move(host)) {
  std::vector<image> images;
  images.reserve(entries.size());
  for (const format::fatbin_entry& entry : entries) {
    images.push_back(entry.code);
    images.back().codec = compression::none;  // We undo it ourselves.
  }
  const machine updated{newest_release.cuda, this->host.gpu};
  cuda_version toolkit;
  if (const image* picked = rules::choice_in_fatbin(images, updated, policy.mode).picked) {
    const auto index = static_cast<std::size_t>(picked - images.data());
    if (picked->kind == code_kind::cubin) {
      const image described = describe(index);
      images[index].virtual_sm = described.virtual_sm;
      toolkit = described.toolkit;
    }
    target = compiled_for(*picked);
  }
  std::vector<variant> variants;
  variants.reserve(images.size());
  for (image& code : images) {
    if (code.kind == code_kind::cubin) code.toolkit = toolkit;
    variants.push_back({code});
  }
  preferences allowed = policy.allowed;
  allowed.allow_cubin &= policy.mode != rules::fatbin_mode::ptx_only;
  if (!policy.allows_any_target) allowed.pinned = target;
  candidates = plan(variants, this->host, allowed);
  // PTX that has to be lowered is still better than code for another target.
  const auto is_for_target = [&](const candidate& each) {
    return each.verdict.runs != answer::no && compiled_for(each.code) == target;
  };
  auto end = candidates.begin();
  for (auto each = end; each != candidates.end(); ++each) {
    if (is_for_target(*each)) std::rotate(end++, each, each + 1);
  }
}

const candidate* fatbin_plan::best() const {
  return candidates.empty() || candidates.front().verdict.runs == answer::no ? nullptr
                                                                             : &candidates.front();
}

bool fatbin_plan::has(reason why) const {
  return std::ranges::any_of(candidates,
                             [&](const candidate& each) { return each.verdict.why == why; });
}

detail::explanation fatbin_plan::why_nothing_runs() const {
  if (has(reason::jit_disabled)) return jit_is_disabled(host.gpu);
  if (has(reason::route_forbidden)) {
    const std::string forced = system::environment("CUDACOMPAT_FORCE");
    return {cat(forced.empty() ? cat(variable_forcing_jit(), "=1") : "CUDACOMPAT_FORCE=" + forced,
                " rules out the code for ", gpu_name(host.gpu)),
            "unset it"};
  }
  const auto runs_on = [&](const machine& other) {
    return std::ranges::any_of(candidates, [&](const candidate& each) {
      return compiled_for(each.code) == target &&
             rules::image_on(each.code, other).runs == answer::yes;
    });
  };
  const bool lacks_ptx = target.sm != 0 && first_ptx(target) <= release_of(host.driver).ptx;
  return no_code_runs(
      host, runs_on,
      lacks_ptx ? cat("build the program with PTX for ", to_string(target, "compute_")) : "");
}

int fatbin_plan::driver_status() const {
  return has(reason::jit_disabled) ? system::status::jit_disabled
                                   : system::status::no_binary_for_gpu;
}

}  // namespace cudacompat::load
