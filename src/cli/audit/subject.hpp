#pragma once

#include <cudacompat/machine.hpp>
#include <set>
#include <string>
#include <vector>

#include "cli/audit/alternatives.hpp"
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
    std::vector<problem> on_any_machine;
    std::vector<alternative> places;

    bool shows_code() const;
  };
  using file_list = std::vector<const examined_file*>;

  /// Files that are all needed, and sets of which one member is.
  struct arrangement {
    std::string name;
    file_list required = {};
    std::vector<std::pair<std::string, std::vector<arrangement>>> sets = {};
  };

  static void arrange(const file_list& files, std::size_t level, arrangement& into);
  void doubt_files_without_code();
  judgement judge(const arrangement& files, const machine& host) const;
  judgement judge(const examined_file& file, const machine& host) const;

  std::vector<std::pair<std::string, std::string>> unreadable_;  ///< Names, and why.
  std::vector<input_file> inputs_;
  std::vector<examined_file> files_;
  arrangement all_;
  bool skips_bundles_;
  mutable own_runtime_judge own_runtime_;  ///< It remembers what ptxas has said.
};

}  // namespace cudacompat::cli
