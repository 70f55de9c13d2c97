#pragma once

#include <cudacompat/candidate.hpp>
#include <cudacompat/rules.hpp>
#include <cudacompat/variant.hpp>

#include <functional>
#include <vector>

#include "common/explanation.hpp"
#include "format/image/fatbin.hpp"

namespace cudacompat::load {

struct fatbin_policy {
  /// As CUDACOMPAT_FORCE, CUDACOMPAT_ANY_TARGET and CUDA_FORCE_PTX_JIT have it.
  static fatbin_policy from_environment();

  preferences allowed;
  rules::fatbin_mode mode = rules::fatbin_mode::usual;
  bool allows_any_target = false;
};

/// Tells what only the cubin in the entry of this index knows: its toolkit and its `__CUDA_ARCH__`.
using cubin_describer = std::function<image(std::size_t entry)>;

/// The ways in which our runtime could run one of nvcc's fatbins.
///
/// Host code often picks kernels and layouts by the GPU and the list of targets. So the only code
/// that will do is that for the target which a current driver would run, as a cubin or as PTX.
struct fatbin_plan {
  /// `describe` is asked about one cubin at most.
  fatbin_plan(const std::vector<format::fatbin_entry>& entries, machine host,
              const fatbin_policy& policy, const cubin_describer& describe);

  /// Null if nothing can work.
  const candidate* best() const;

  /// For a plan in which nothing can work.
  detail::explanation why_nothing_runs() const;
  /// What the driver would have said of such a plan.
  int driver_status() const;

  machine host;
  architecture target;                ///< Not set if nothing fits the GPU.
  std::vector<candidate> candidates;  ///< The best first. `variant` is the index of the entry.

 private:
  bool has(reason why) const;
};

}  // namespace cudacompat::load
