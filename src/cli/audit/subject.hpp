#pragma once

#include <cudacompat/machine.hpp>
#include <set>
#include <string>
#include <vector>

#include "cli/inputs/host_floors.hpp"
#include "cli/inputs/input_files.hpp"
#include "preflight/linked_code.hpp"

namespace cudacompat::cli {

/// One reason why something would, or might, not run.
struct problem {
  answer runs;
  std::string why;
  std::string remedy;  ///< For the author; empty if there is none.
  std::string file;
  std::vector<const std::set<std::string>*> kernel_lists = {};
  int driver_status = 0;  ///< What the driver or the runtime would return, if that is known.

  std::set<std::string> kernels() const;
};

struct judgement {
  answer runs = answer::yes;
  bool needs_jit = false;
  std::vector<problem> problems;  ///< The worst first.
  std::set<std::string> code;     ///< What would run.

  /// "native", "JIT", "uncertain" or "fails".
  const char* summary() const;
};

/// The files under audit, taken as one product.
class subject {
 public:
  subject(const std::vector<std::string>& names, bool skips_bundles);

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
};

}  // namespace cudacompat::cli
