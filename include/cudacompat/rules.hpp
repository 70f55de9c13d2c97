#pragma once

#include <cudacompat/driver_table.hpp>
#include <cudacompat/gpu_table.hpp>
#include <cudacompat/image.hpp>
#include <cudacompat/machine.hpp>
#include <cudacompat/verdict.hpp>

/// What runs where. A rule says no only on documented or measured grounds.
namespace cudacompat::rules {

/// CUDA 13 renamed Thor from sm_101 to sm_110.
constexpr int current_name(int sm) { return sm == 101 ? 110 : sm; }

/// Whether both have one major compute capability, and the code no higher a minor.
constexpr bool same_family_and_not_newer(int code_sm, int gpu_sm) {
  return current_name(code_sm) / 10 == current_name(gpu_sm) / 10 && code_sm <= gpu_sm;
}

/// Whether the GPU runs machine code for this target, whatever its driver.
constexpr verdict cubin_on_gpu(architecture target, int sm) {
  if (target.sm == sm) return verdict::yes();
  if (current_name(target.sm) == current_name(sm)) {
    return verdict::uncertain(reason::renamed_architecture);
  }
  if (target.features == feature_set::exact || !same_family_and_not_newer(target.sm, sm)) {
    return verdict::no(reason::other_architecture);
  }
  // Reports disagree on whether Orin and later take the cubins of their desktop siblings.
  if (is_tegra(sm) && sm >= 87) return verdict::uncertain(reason::tegra_needs_own_cubin);
  if (is_tegra(sm) || is_tegra(target.sm)) return verdict::no(reason::tegra_needs_own_cubin);
  return model_of(sm) != nullptr ? verdict::yes() : verdict::uncertain(reason::unknown_gpu);
}

/// The oldest driver for what a toolkit builds: from CUDA 11 on, any of the toolkit's major.
constexpr cuda_version first_driver_for(cuda_version toolkit) {
  return toolkit.major >= 11 ? cuda_version{toolkit.major, 0} : toolkit;
}

/// Whether the driver loads what this cubin's toolkit makes, whatever the GPU.
constexpr verdict cubin_on_driver(const image& cubin, cuda_version driver) {
  const cuda_version toolkit = cubin.toolkit;
  if (!toolkit.known()) return verdict::uncertain(reason::unknown_toolkit);
  // 12.8 and 12.9 already know the ELF layout of 13.x, and nobody has shown that they refuse it.
  if (toolkit.major == 13 && driver.major == 12 && driver.minor >= 8) {
    return verdict::uncertain(reason::toolkit_newer_than_driver);
  }
  if (driver < first_driver_for(toolkit)) return verdict::no(reason::toolkit_newer_than_driver);
  if (cubin.target.features == feature_set::family && driver < cuda_version{12, 9}) {
    return verdict::uncertain(reason::family_cubin_on_old_driver);
  }
  return verdict::yes();
}

/// Whether PTX for this target can be compiled for the GPU.
constexpr verdict ptx_on_gpu(architecture target, int sm) {
  bool fits = target.sm <= sm;
  if (target.features == feature_set::exact) {
    fits = target.sm == sm || current_name(target.sm) == sm;
  } else if (target.features == feature_set::family) {
    fits = same_family_and_not_newer(target.sm, sm);
    if (fits && target.sm != sm && model_of(sm) == nullptr) {
      return verdict::uncertain(reason::unknown_gpu);
    }
  }
  return fits ? verdict::yes() : verdict::no(reason::other_architecture);
}

/// Whether the driver's JIT reads PTX of this version.
constexpr verdict isa_on_driver(ptx_version isa, cuda_version driver) {
  if (isa <= release_of(driver).ptx) return verdict::yes();
  return driver != release_of(driver).cuda && driver > oldest_release.cuda
             ? verdict::uncertain(reason::unknown_driver)
             : verdict::no(reason::isa_newer_than_driver);
}

/// Whether the driver can unpack a fatbin's entry.
constexpr verdict codec_on_driver(compression codec, cuda_version driver) {
  return codec == compression::zstd && driver < cuda_version{12, 4}
             ? verdict::no(reason::compression_newer_than_driver)
             : verdict::yes();
}

/// Whether the driver runs this cubin or PTX when handed it as it is.
inline verdict image_on(const image& code, const machine& host) {
  const verdict unpacks = codec_on_driver(code.codec, host.driver);
  if (code.kind == code_kind::cubin) {
    return both(both(cubin_on_gpu(code.target, host.gpu.sm), cubin_on_driver(code, host.driver)),
                both(unpacks, isa_on_driver(code.isa, host.driver)));
  }
  if (code.kind != code_kind::ptx) return verdict::no(reason::needs_linking);
  const verdict compiles =
      host.ptx_jit ? isa_on_driver(code.isa, host.driver) : verdict::no(reason::jit_disabled);
  return both(both(ptx_on_gpu(code.target, host.gpu.sm), unpacks), compiles);
}

/// Whether PTX that is too new for the driver has a chance under the driver's own ISA version.
inline bool worth_restamping(const image& code, const machine& host) {
  return code.kind == code_kind::ptx && !code.widened &&
         image_on(code, host).why == reason::isa_newer_than_driver &&
         first_ptx(code.target) <= release_of(host.driver).ptx;
}

/// Among code that fits one GPU, higher is better: the order that the driver uses for a fatbin.
constexpr int closeness(const image& code) {
  const bool is_cubin = code.kind == code_kind::cubin;
  // Some old drivers fail on PTX for a Tegra when the GPU is not one.
  const int group = is_cubin ? 2 : is_tegra(code.target.sm) ? 0 : 1;
  int features = static_cast<int>(code.target.features);
  if (is_cubin && code.target.features == feature_set::family) features = -1;
  return group * 1000000 + code.target.sm * 10 + features;
}

/// Which of a fatbin's images the driver takes, and what comes of that: it makes no second try.
struct driver_choice {
  const image* picked = nullptr;  ///< Null if none fits the GPU.
  cudacompat::verdict verdict = verdict::no(reason::other_architecture);
};

/// Under CUDA_FORCE_PTX_JIT=1 the driver passes over a fatbin's cubins.
enum class fatbin_mode { usual, ptx_only };

/// The result points into `images`.
inline driver_choice choice_in_fatbin(const std::vector<image>& images, const machine& host,
                                      fatbin_mode mode = fatbin_mode::usual) {
  driver_choice best[2];  // Among those that surely fit the GPU, and among all that may.
  for (const image& code : images) {
    if (mode == fatbin_mode::ptx_only && code.kind == code_kind::cubin) continue;
    const answer fits = code.kind == code_kind::cubin ? cubin_on_gpu(code.target, host.gpu.sm).runs
                        : code.kind == code_kind::ptx ? ptx_on_gpu(code.target, host.gpu.sm).runs
                                                      : answer::no;
    for (int doubt = static_cast<int>(fits); doubt < 2; ++doubt) {
      if (best[doubt].picked == nullptr || closeness(code) > closeness(*best[doubt].picked))
        best[doubt] = {&code, image_on(code, host)};
    }
  }
  // Where it is unknown which of two the driver takes, it is enough that both would run.
  const bool either_runs =
      best[0].verdict.runs == answer::yes && best[1].verdict.runs != answer::no;
  return either_runs ? best[0] : best[1];
}

}  // namespace cudacompat::rules
