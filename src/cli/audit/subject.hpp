#pragma once

#include <cudacompat/machine.hpp>
#include <set>
#include <string>
#include <vector>

#include "cli/audit/judgement.hpp"
#include "cli/audit/own_runtime_judge.hpp"
#include "cli/inputs/host_floors.hpp"
#include "cli/inputs/input_files.hpp"
#include "preflight/linked_code.hpp"

namespace cudacompat::cli {

/// The files under audit, taken as one product.
class subject {
 public:
  subject(const std::vector<std::string>& names, const audit_settings& settings);

  judgement on(const machine& host) const;

  /// The GPUs that its code names.
  std::set<int> targets() const;

 private:
  struct examined_file {
    const input_file* input;
    std::vector<load::linked_fatbin> fatbins;
    std::vector<host_floor> floors;
  };

  std::vector<input_file> inputs_;
  std::vector<examined_file> files_;
  bool skips_bundles_;
  mutable own_runtime_judge own_runtime_;  ///< It remembers what ptxas has said.
};

}  // namespace cudacompat::cli
