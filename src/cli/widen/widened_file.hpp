#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/inputs/input_files.hpp"
#include "cli/toolkit/toolkit.hpp"

namespace cudacompat::cli {

struct widening_goal {
  cuda_version driver;
  bool counts_zstd;  ///< Whether PTX is too new if only its compression is.
};

/// What became of one piece of PTX.
struct ptx_outcome {
  image before;
  image after;
  std::string note = {};
  bool is_too_new = false;  ///< For the goal's driver, or for the first that has its target.
};

struct widened_file {
  std::string name;
  std::optional<std::string> bytes;  ///< Nothing if none has changed.
  std::vector<ptx_outcome> outcomes;
  std::set<std::string> floors;  ///< Those that remain, each with its remedy.
};

/// Lowers all PTX in the file. If it cannot be written, `obstacle` says why, and it is only
/// examined.
widened_file widen_file(const input_file& input, const widening_goal& goal,
                        const std::vector<toolkit>& toolkits, std::string_view obstacle = {});

}  // namespace cudacompat::cli
