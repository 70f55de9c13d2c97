#pragma once

namespace cudacompat {

/// Ordered from best to worst.
enum class answer : unsigned char { yes, uncertain, no };

/// Why a rule does not say yes. `explain` puts it into words.
enum class reason : unsigned char {
  none,

  // The code against the GPU.
  other_architecture,
  tegra_needs_own_cubin,
  renamed_architecture,
  unknown_gpu,

  // The code against the driver.
  toolkit_newer_than_driver,
  unknown_toolkit,
  family_cubin_on_old_driver,
  isa_newer_than_driver,
  unknown_driver,
  restamped,
  jit_disabled,
  compression_newer_than_driver,
  needs_linking,
  passed_over,

  // Source against NVRTC.
  no_nvrtc,
  nvrtc_unusable,
  nvrtc_too_new,
  nvrtc_too_old,
  other_toolkits_headers,

  // The code against the request.
  lacks_kernel,
  other_definitions,
  other_target_pinned,
  route_forbidden,
  vetoed,
};

/// What a rule says, and why unless it says yes.
struct verdict {
  answer runs = answer::yes;
  reason why = reason::none;

  static constexpr verdict yes() { return {}; }
  static constexpr verdict uncertain(reason why) { return {answer::uncertain, why}; }
  static constexpr verdict no(reason why) { return {answer::no, why}; }
};

/// The worse of the two; the first if they are equally bad.
constexpr verdict both(verdict a, verdict b) { return b.runs > a.runs ? b : a; }

}  // namespace cudacompat
