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
  std::vector<const std::set<std::string>*> kernel_lists = {};
  int driver_status = 0;  ///< What the driver or the runtime would return, if that is known.

  std::set<std::string> kernels() const;
};

struct judgement {
  answer runs = answer::yes;
  bool needs_jit = false;
  std::vector<problem> problems;  ///< The worst first.
  std::set<std::string> code;     ///< What would run.

  /// One that differs from an earlier one only in its kernels joins that.
  void add(problem added);

  /// "native", "JIT", "uncertain" or "fails".
  const char* summary() const;
};

/// For a GPU that none of these images fits.
problem nothing_fits(const std::vector<image>& images, int sm);

/// The lowest target of a generation, whose PTX serves all of it and all that is newer.
int first_of_generation(int sm);

/// ", with CUDA 12.9 or older", if newer toolkits have dropped this GPU.
std::string toolkit_note(int sm);

}  // namespace cudacompat::cli
