#pragma once

#include <cudacompat/machine.hpp>
#include <map>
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
  /// Fails if a file cannot be read, or if none has anything to do with CUDA.
  subject(const std::vector<std::string>& names, const audit_settings& settings);

  judgement on(const machine& host) const;

  /// The GPUs that its code names.
  std::set<int> targets() const;

 private:
  struct examined_file {
    const input_file* input;
    std::vector<load::linked_fatbin> fatbins;
    std::vector<load::linked_fatbin> in_data;
    std::vector<host_floor> floors;
    std::vector<problem> on_any_machine = {};

    bool shows_code() const;
  };
  using file_list = std::vector<const examined_file*>;

  void doubt_files_without_code();
  judgement judge(const file_list& files, const machine& host) const;
  judgement judge(const examined_file& file, const machine& host) const;

  std::vector<input_file> inputs_;
  std::vector<examined_file> files_;
  file_list required_;
  std::map<std::string, std::map<std::string, file_list>> alternatives_;  ///< By set and member.
  bool skips_bundles_;
  mutable own_runtime_judge own_runtime_;  ///< It remembers what ptxas has said.
};

}  // namespace cudacompat::cli
