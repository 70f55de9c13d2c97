#pragma once

#include <set>
#include <vector>

#include "preflight/linked_code.hpp"

namespace cudacompat::load {

/// The fatbins that a host file would register with our runtime. It points into the file.
class registered_code {
 public:
  explicit registered_code(const format::file_contents& file);

  struct planned_fatbin {
    const linked_fatbin* fatbin;
    fatbin_plan plan;
  };
  /// What would run. Where a device link might have to be made again, its inputs stand for it.
  std::vector<planned_fatbin> plan_on(const machine& host, const fatbin_policy& policy = {}) const;

  /// The GPUs that it names.
  std::set<int> targets() const;

 private:
  std::vector<linked_fatbin> whole_;  ///< Only those that define something.
  std::vector<linked_fatbin> link_results_;
  std::vector<linked_fatbin> link_inputs_;  ///< Less the toolkit's device runtime.
  bool is_unlinked_;
};

}  // namespace cudacompat::load
