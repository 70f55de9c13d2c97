#pragma once

#include <cudacompat/image.hpp>
#include <cudacompat/verdict.hpp>

#include <set>
#include <string>
#include <vector>

namespace cudacompat::cli {

/// One reason why something would, or might, not run.
struct problem {
  answer runs;
  std::string why;
  std::string remedy;  ///< For the author; empty if there is none.
  std::string file;
  std::vector<const std::set<std::string>*> kernel_lists = {};  ///< Of symbols.
  int driver_status = 0;  ///< What the driver or the runtime would return, if that is known.
  bool is_on_every_machine = false;

  std::set<std::string_view> symbols() const;
};

/// Which of some alternative files or folders would serve.
struct served_set {
  std::string set;                   ///< Their name, with * for what differs.
  std::vector<std::string> members;  ///< The best first.
};

struct judgement {
  answer runs = answer::yes;
  bool needs_jit = false;
  int closest_sm = 0;             ///< The highest target among the code that would run.
  std::vector<problem> problems;  ///< The worst first.
  std::set<std::string> code;     ///< What would run.
  std::vector<served_set> served = {};

  /// One that differs from an earlier one only in its kernels joins that.
  void add(problem added);
  void add(judgement other);
  void add_running(const image& running);

  /// "native", "JIT", "uncertain" or "fails".
  const char* summary() const;
};

}  // namespace cudacompat::cli
